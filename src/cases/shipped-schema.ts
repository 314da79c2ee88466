// The schema that editors get. It is generated, and not part of the built program.
import * as z from 'zod';
import { mapValues } from '../core/objects.ts';
import type { Tool } from '../core/tool.ts';
import { callStep, caseSchemaWith, sleepStep, todoStep } from './format.ts';
import { tvStepSchema } from './step.ts';
import { TV_STEPS } from './tv-steps.ts';

const reference = z.string().regex(/\$\{/).meta({ id: 'reference', description: '${name.path} or ${env.NAME}' });

export function shippedCaseSchema(tvTools: readonly Tool[]): z.ZodType {
  const tvSteps = [...TV_STEPS].map(([action, row]) => {
    const own = Object.entries<z.ZodType>(tvTools.find(({ name }) => name === row.tool)?.input.shape ?? {}).filter(
      ([name]) => name !== 'device' && !(name in (row.fixed ?? {})),
    );
    const fields = mapValues(Object.fromEntries(own), (field) => z.union([field, reference]));
    const argument = (name: string): z.ZodType => {
      if (!fields[name]) throw new Error(`The step "${action}" names "${name}", which its tool does not take.`);
      return fields[name].nonoptional();
    };
    return tvStepSchema(action, row, argument, z.strictObject(fields));
  });
  return caseSchemaWith(z.union([callStep, ...tvSteps, sleepStep, todoStep]).meta({ id: 'step' }));
}
