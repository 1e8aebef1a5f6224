// Sorts, filters and pages the tables, and opens their series. Without a script, every row but a member is shown.

const FIRST_PAGE = 20;
const NEXT_PAGES = 200;
const NAMES_IN_REMARK = 5;
const collator = new Intl.Collator("en", { numeric: true });
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function button(text, action) {
  return Object.assign(document.createElement("button"), { textContent: text, onclick: action });
}

// The rows of a tbody or tfoot, each with its members.
function readRows(part, labels) {
  const rows = [];
  for (const element of part.rows) {
    const cells = [...element.cells];
    cells.forEach((cell, column) => {
      cell.dataset.label = labels[column];
      cell.classList.toggle("blank", cell.textContent === "-");
    });
    const words = cells.map((cell) => (cell.dataset.value && !cell.className ? "" : cell.textContent.toLowerCase()));
    const row = { element, cells, name: words[0], rest: words.slice(1).join(" "), members: [], limit: 0 };
    (element.matches(".member") ? rows.at(-1).members : rows).push(row);
    element.hidden = false;
  }
  return rows;
}

// What a row has for the filter's words: all of itself, some of its names, or nothing.
function search(row, words, isLeftOver) {
  const wanted = words.filter((word) => !row.rest.includes(word));
  const matches = (name) => wanted.every((word) => name.includes(word));
  const unlisted = Number(row.element.dataset.unlisted ?? 0);
  const names = () => (row.names ??= unpackNames(row.element.dataset.names ?? ""));
  if (isLeftOver ? !wanted.length : matches(row.name)) return { row, members: row.members, names, unlisted, isWhole: true };
  const members = row.members.filter((member) => matches(member.name));
  const held = names().filter((name) => matches(name.toLowerCase()));
  const mayHold = unlisted > 0 && (isLeftOver || fitsPattern(wanted.join(" "), row.name));
  if (members.length || held.length || mayHold) return { row, members, names: () => held, unlisted: 0 };
}

function remarkOn({ row, members, names, unlisted, isWhole }) {
  const all = names().length + unlisted;
  const listed = names().slice(0, NAMES_IN_REMARK).join(", ") + (all > NAMES_IN_REMARK ? ", …" : "");
  if (all > 0) return `This row ${members.length ? "also " : ""}holds ${counted(all, isWhole ? "other name" : "matching name")}: ${listed}`;
  if (members.length) return "";
  const absent = counted(Number(row.element.dataset.unlisted), "name");
  return `This row may hold it: the page has no room for ${absent} of it. --path brings out any of them.`;
}

function enliven(box) {
  const table = box.querySelector("table");
  const headings = [...box.querySelectorAll("th")];
  const filter = box.querySelector("input");
  const more = box.querySelector(".more");
  const parts = [table.tBodies[0], table.tFoot];
  const [rows, lastRows] = parts.map((part) => readRows(part, headings.map((heading) => heading.textContent)));
  const directory = `${box.dataset.directory.replace(/\/$/, "").toLowerCase()}/`;
  let limit = filter ? FIRST_PAGE : Infinity;

  // The row, and under it what it was opened or found for.
  function lines(found) {
    const { row, members, isWhole } = found;
    const shown = members.slice(0, isWhole ? row.limit : row.limit || FIRST_PAGE);
    const isOpen = !isWhole || row.limit > 0;
    row.opener?.setAttribute("aria-expanded", isOpen);
    if (!isOpen) return [row.element];
    const remark = Object.assign(document.createElement("tr"), { className: "remark" });
    const cell = Object.assign(remark.insertCell(), { colSpan: headings.length });
    if (shown.length < members.length) {
      cell.append(`${counted(members.length - shown.length, "more member")}. `, button("Show more", () => open(row, shown.length + NEXT_PAGES)));
    } else {
      cell.append(remarkOn(found));
    }
    return [row.element, ...shown.map((member) => member.element), ...(cell.textContent ? [remark] : [])];
  }

  function show(most = limit) {
    const query = (filter?.value ?? "").trim().toLowerCase();
    const relative = box.dataset.directory && query.startsWith(directory) ? query.slice(directory.length) : query;
    const words = relative.replace(/^\.\//, "").split(/\s+/);
    let [found, foundLast] = [rows, lastRows].map((list) => list.flatMap((row) => search(row, words, list === lastRows) ?? []));
    // A row that merely may hold a name is of no use once the name is found.
    const isSure = (match) => match.isWhole || match.members.length || match.names().length;
    if ([...found, ...foundLast].some(isSure)) [found, foundLast] = [found, foundLast].map((list) => list.filter(isSure));
    parts[0].replaceChildren(...found.slice(0, most).flatMap(lines));
    parts[1].replaceChildren(...foundLast.flatMap(lines));
    if (filter) {
      more.hidden = found.length <= most;
      const shown = Math.min(most, found.length) + foundLast.length;
      box.querySelector("output").value = `${shown} of ${found.length + foundLast.length} rows`;
    }
  }

  function open(row, members) {
    row.limit = members;
    show();
    row.opener?.focus({ preventScroll: true });
  }

  function sortBy(heading, column) {
    const numeric = heading.classList.contains("number");
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : numeric;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const value = (cell) => Number(cell.dataset.value ?? -1);
    const compare = (a, b) => (numeric ? value(a) - value(b) : collator.compare(a.textContent, b.textContent));
    for (const list of [rows, ...rows.map((row) => row.members)]) {
      list.sort((a, b) => (descending ? -1 : 1) * compare(a.cells[column], b.cells[column]));
    }
    show();
  }

  for (const row of [...rows, ...lastRows]) {
    if (row.members.length || row.element.dataset.names) {
      row.opener = button(row.cells[0].textContent, () => open(row, row.limit ? 0 : FIRST_PAGE));
      row.cells[0].replaceChildren(row.opener);
    }
  }
  headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(heading, column)));
  filter?.addEventListener("input", () => show());
  more?.addEventListener("click", () => show((limit += NEXT_PAGES)));
  addEventListener("beforeprint", () => show(Infinity));
  addEventListener("afterprint", () => show());
  box.classList.toggle("labelled", box.matches(".wide"));
  show();
}

document.querySelectorAll(".table").forEach(enliven);
