// Reports nothing. Jest loads it after reading the command line and before any test.
//
// In a worker a test sees no arguments in `process.argv`, but on few cores Jest runs tests in its
// own process, where one that parses them would trip over the flags that ask for a report.

const IN_BAND = /^(-i|--runInBand|--run-in-band)$/;
const ADDED = /^--(json$|passWithNoTests$|(outputFile|reporters|testNamePattern|coverage|bail)=)/;

module.exports = class {
  constructor() {
    const words = process.argv.splice(2);
    // Only a command that rules workers out can mean its arguments for the tests.
    if (words.some((word) => IN_BAND.test(word))) {
      process.argv.push(...words.filter((word) => !ADDED.test(word)));
    }
  }
};
