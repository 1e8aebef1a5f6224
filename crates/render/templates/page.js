// Sorts, filters and pages the tables. Without it, every row is shown.
"use strict";

const FIRST_PAGE = 20;
const NEXT_PAGES = 200;
const collator = new Intl.Collator("en", { numeric: true });

function enliven(box) {
  const body = box.querySelector("tbody");
  const headings = [...box.querySelectorAll("th")];
  const filter = box.querySelector("input");
  const more = box.querySelector(".more");
  const rows = [...body.rows].map((element) => {
    const cells = [...element.cells];
    const words = cells.filter((cell) => !cell.dataset.value).map((cell) => cell.textContent);
    return { element, cells, text: words.join(" ").toLowerCase() };
  });
  let limit = filter ? FIRST_PAGE : Infinity;

  function show() {
    const words = (filter?.value ?? "").toLowerCase().split(/\s+/);
    const matches = rows.filter((row) => words.every((word) => row.text.includes(word)));
    const shown = matches.slice(0, limit);
    body.replaceChildren(...shown.map((row) => row.element));
    if (filter) {
      more.hidden = shown.length === matches.length;
      box.querySelector("output").value = `${shown.length} of ${matches.length} rows`;
    }
  }

  function sortBy(heading, column) {
    const numeric = heading.classList.contains("number");
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const value = (cell) => Number(cell.dataset.value ?? -1);
    const compare = (a, b) => (numeric ? value(a) - value(b) : collator.compare(a.textContent, b.textContent));
    rows.sort((a, b) => (descending ? -1 : 1) * compare(a.cells[column], b.cells[column]));
    show();
  }

  headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(heading, column)));
  filter?.addEventListener("input", show);
  more?.addEventListener("click", () => {
    limit += NEXT_PAGES;
    show();
  });
  show();
}

document.querySelectorAll(".table").forEach(enliven);
