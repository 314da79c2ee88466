// The floor for reading reports: our XML parser on every file of a folder, keeping nothing but a count.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaxesParser } from 'saxes';

const [folder] = process.argv.slice(2);
let count = 0;
for (const name of readdirSync(folder)) {
  const parser = new SaxesParser();
  parser.on('opentag', (tag) => {
    if (tag.name === 'testcase') count++;
  });
  parser.write(readFileSync(join(folder, name), 'utf8')).close();
}
console.log(count);
