// Sorting, searching, the slider and the dialogs. The page can be read without them.
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

function getSortKey(cell) {
  if ("value" in cell.dataset) return parseFloat(cell.dataset.value);
  return cell.classList.contains("left") ? cell.textContent.trim() : NaN;
}

function sortRows(body, columnIndex, sign) {
  const keyedRows = [...body.rows].map((row) => [getSortKey(row.cells[columnIndex]), row]);
  keyedRows.sort(([a], [b]) =>
    typeof a === "string" ? sign * collator.compare(a, b) : isNaN(a) - isNaN(b) || sign * (a - b) || 0);
  body.append(...keyedRows.map(([, row]) => row));
}

function normaliseText(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

for (const table of document.querySelectorAll("table.sortable")) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, columnIndex) => {
    if (!header.textContent.trim()) return;
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((otherHeader) => otherHeader.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      sortRows(table.tBodies[0], columnIndex, sign);
    });
  });
}

for (const table of document.querySelectorAll("table[data-search]")) {
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: table.dataset.search });
  input.setAttribute("aria-label", table.dataset.search);
  input.addEventListener("input", () => {
    for (const row of table.tBodies[0].rows) {
      const text = [...row.querySelectorAll(".left")].slice(0, 2).map((cell) => cell.textContent).join(" ");
      row.hidden = !normaliseText(text).includes(normaliseText(input.value.trim()));
    }
  });
  table.parentElement.before(input);
}

for (const slider of document.querySelectorAll(".slider")) {
  const steps = [...slider.children];
  const input = Object.assign(document.createElement("input"), { type: "range", min: 0, max: steps.length - 1 });
  const showStep = () => steps.forEach((step, index) => (step.hidden = index !== Number(input.value)));
  input.value = slider.dataset.start;
  input.setAttribute("aria-label", slider.dataset.label);
  input.addEventListener("input", showStep);
  slider.before(input);
  showStep();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("td a");
  if (!link) return;
  event.preventDefault();
  const dialog = document.getElementById(link.hash.slice(1));
  // A dialog's content is a template until it is opened, since a browser is slow to load hundreds of pictures.
  const template = dialog.querySelector("template");
  template?.replaceWith(template.content);
  dialog.showModal();
});
