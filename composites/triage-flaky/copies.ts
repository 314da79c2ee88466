// Some runners write the same results in several forms. Only one of them may count.
import { basename, dirname, join } from 'node:path';

/** Maven, Ant and TestNG write these beside their JUnit files, about the same tests. */
const SUMMARY_NAME = /^(failsafe-summary|TESTS-TestSuites|testng-results|testng-failed)\.xml$/;

const isOfOneClass = (path: string): boolean => /^TEST-.*\.xml$/.test(basename(path));
const twoUp = (path: string): string => dirname(dirname(path));

/** Tells the copies among one run's `reports`. `all` has its other files too. */
export function copiesAmong(
  reports: readonly { path: string; isOwnResults: boolean }[],
  all: readonly string[],
): (path: string) => boolean {
  const paths = reports.map(({ path }) => path);
  const ours = new Set(reports.filter((file) => file.isOwnResults).map((file) => dirname(file.path)));
  const withJUnit = new Set(paths.filter(isOfOneClass).map(dirname));
  const ofTestNg = new Set(paths.filter((path) => basename(path) === 'testng-results.xml').map(dirname));
  const pages = new Set(ofTestNg.size > 0 ? all.filter((path) => path.endsWith('.html')) : []);

  /** TestNG writes junitreports/, and `<suite>/<test>.xml` with its page. Surefire writes its own above both. */
  function isTestNgCopy(path: string): boolean {
    const top = twoUp(path);
    if (!ofTestNg.has(top)) return false;
    if (basename(dirname(path)) === 'junitreports') return withJUnit.has(top);
    return (
      pages.has(path.replace(/\.xml$/, '.html')) && (withJUnit.has(top) || withJUnit.has(join(top, 'junitreports')))
    );
  }
  return (path) =>
    (withJUnit.size > 0 && SUMMARY_NAME.test(basename(path))) ||
    isTestNgCopy(path) ||
    (basename(path) === 'junit.xml' && ours.has(dirname(path))) ||
    (basename(dirname(path)) === 'allure-results' && ours.has(twoUp(path)));
}
