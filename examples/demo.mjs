// `npm run demo`: plays the assistant against the built gateway, and prints each step. Each part checks what it shows.
import { Stage } from './demo/stage.mjs';

const PARTS = ['gateway', 'database', 'tv', 'tv-diagnostics', 'cases', 'composites'];

for (const part of PARTS) {
  const stage = new Stage();
  try {
    await (await import(`./demo/${part}.mjs`)).default(stage);
  } catch (error) {
    console.error(`\nThe demo failed: ${error.message}`);
    process.exitCode = 1;
    break;
  } finally {
    await stage.close();
  }
}
if (!process.exitCode) console.log('\nThe demo passed.');
