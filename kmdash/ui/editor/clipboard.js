// Cells as spreadsheets exchange them: tabs between cells, and quotes around awkward ones.

// As in kmcore/safe_csv.py: an apostrophe keeps a spreadsheet from running a cell as a formula.
const FORMULA = /^'*[=+\-@\t\r]/;
const HARMLESS = /^(-|[-+](\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?)$/;

function toClipboard(lines) {
  const guarded = text => (FORMULA.test(text) && !HARMLESS.test(text) ? `'${text}` : text);
  const quoted = text => (/["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return lines.map(line => line.map(text => quoted(guarded(text))).join("\t")).join("\n");
}

function fromClipboard(text) {
  const cell = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/gy;
  const lines = [[]];
  for (const [, quoted, bare, end] of text.replace(/\r\n?/g, "\n").replace(/\n$/, "").matchAll(cell)) {
    const content = bare ?? quoted.replaceAll('""', '"');
    lines.at(-1).push(content.startsWith("'") && FORMULA.test(content) ? content.slice(1) : content);
    if (!end) break;
    if (end === "\n") lines.push([]);
  }
  return lines;
}

/** Whether lines begin with a count of people, and not with a cohort's name like 3 or 2024. */
function beginWithCounts(lines) {
  const filled = lines.filter(line => line.some(text => text.trim()));
  const firsts = filled.map(line => line[0].trim());
  const count = /^(\d+|\d{1,3}([,.'\s]\d{3})+|[\d.,]+\s?%|1[.,]0+)$/;
  if (!firsts.length || !firsts.every(text => count.test(text))) return false;
  const date = /^(199\d|20(?!00)[0-4]\d)((0[1-9]|1[0-2])(\d\d)?)?$/;
  if (new Set(firsts).size === firsts.length && firsts.every(text => date.test(text))) return false;
  if (firsts.length > 1 && firsts.every((text, place) => +text === +firsts[0] + place)) return false;
  // A cohort cannot grow, so a first number below the second is a name.
  const amount = text => parseFloat(text.replace(/[,.'\s](?=\d{3}\b)/g, "").replace(",", "."));
  const rising = filled.filter(line => line.length > 1 && amount(line[0]) < amount(line[1]));
  return 2 * rising.length <= filled.length;
}
