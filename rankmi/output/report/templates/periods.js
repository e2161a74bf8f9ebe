// Switches the table to another period. The page arrives with the last period in its cells, and
// table_periods.py supplies the earlier ones. An opened row always shows its own latest period.
const periodChoice = byId("period");  // null unless there are periods to choose from
const periodWord = periodChoice?.name ?? "period";

// Returns the rows of a base64 matrix of float64, which has a column for each indicator.
function decodeValues(base64) {
  const bytes = Uint8Array.from(atob(base64), character => character.charCodeAt(0));
  const values = new Float64Array(bytes.buffer);
  const width = model.nIndicators;
  return Array.from({ length: values.length / width },
    (_, row) => [...values.subarray(row * width, (row + 1) * width)]);
}

// Reads the last period from the page, in the form that the earlier ones have.
function readLastPeriod() {
  const indices = [...rows.keys()].filter(index => !isAbsent(index));
  const byColumn = read => Object.fromEntries(
    getHeaders().map(header => [header.dataset.key, read(header)]));
  const cells = byColumn(header => header.cellIndex === NAME_COLUMN
    ? undefined
    : indices.map(index => rows[index].cells[header.cellIndex].textContent.trim()));
  const headings = byColumn(header => header.textContent);
  // The table starts with this period's rows, so the model's values do too.
  return { name: table.dataset.period ?? "", indices, cells, headings, normalised: model.normalised };
}

const lastPeriod = readLastPeriod();
const periods = [lastPeriod, ...model.earlierPeriods];
let shownPeriod = lastPeriod;

const findPeriod = name => periods.find(period => period.name === name);
// Returns the name of the period that a row's panel describes.
const getPanelPeriod = index => rows[index].dataset.period ?? lastPeriod.name;

// Returns each row's normalised values in the shown period, or null if the row is absent from it.
function getShownValues() {
  const decoded = decodeValues(shownPeriod.normalised);
  const values = rows.map(() => null);
  shownPeriod.indices.forEach((index, position) => { values[index] = decoded[position]; });
  return values;
}

// Returns the text of a column for each row in the shown period, under the author's weights.
function getAuthorTexts(key) {
  const texts = rows.map(() => "–");
  shownPeriod.cells[key]?.forEach((text, position) => {
    texts[shownPeriod.indices[position]] = text;
  });
  return texts;
}

function renderPeriodColumn(header) {
  const key = header.dataset.key;
  if (header.matches(".name, .m")) return;
  header.hidden = !shownPeriod.cells[key];
  byId(`${key}-legend`)?.toggleAttribute("hidden", header.hidden);
  header.firstChild.textContent = shownPeriod.headings[key] ?? lastPeriod.headings[key];
  const column = header.cellIndex;
  getAuthorTexts(key).forEach((text, index) => {
    Object.assign(rows[index].cells[column], { textContent: text, hidden: header.hidden });
  });
}

function describePeriod() {
  if (shownPeriod === lastPeriod) return "";
  const sentences = [
    `The table shows ${shownPeriod.name}.`,
    `The details under a name are still for its latest ${periodWord},`,
    "and the rest of this page does not change.",
  ];
  if (shownPeriod.nOmitted) {
    sentences.push(`The page has no room for ${shownPeriod.nOmitted} of this ${periodWord}'s names.`);
  }
  if (model.normalised && !shownPeriod.normalised) {
    sentences.push(`It is too large to let you change the weights in this ${periodWord}.`);
  }
  return sentences.join(" ");
}

function renderPeriod() {
  if (!periodChoice) return;
  const period = findPeriod(state.period) ?? lastPeriod;
  periodChoice.value = period.name;
  const isCustom = Object.keys(state.weights).length > 0;
  periods.forEach((other, position) => {
    periodChoice.options[position].disabled = isCustom && !other.normalised;
  });
  if (period === shownPeriod) return;

  shownPeriod = period;
  const present = new Set(period.indices);
  rows.forEach((row, index) => row.classList.toggle("absent", !present.has(index)));
  getHeaders().forEach(renderPeriodColumn);
  document.querySelectorAll(".shown-period").forEach(span => { span.textContent = period.name; });
  table.style.setProperty("--absent", `"${CSS.escape(`Not listed in ${period.name}`)}"`);
  document.body.classList.toggle("fixed-weights", !period.normalised);
  byId("period-note").textContent = describePeriod();
}

// Returns the period that a link asks for, or "" for the last one and for one that cannot be shown.
function parsePeriod(name, weights) {
  const period = findPeriod(name) ?? lastPeriod;
  const canShow = period.normalised || Object.keys(weights).length === 0;
  return period !== lastPeriod && canShow ? period.name : "";
}

if (periodChoice) {
  periodChoice.closest("label").hidden = false;
  periodChoice.onchange = () => {
    updateState("period", { period: parsePeriod(periodChoice.value, state.weights) });
  };
}
