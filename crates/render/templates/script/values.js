// Tells the value of the mark that is pointed at or touched, or that the arrow keys have reached.
// A mark is { row, column, tip, element }. Rows count downwards, and a grid's cells share one element.

function elementMarks(chart) {
  return [...chart.querySelectorAll("[title]:not([hidden])")].map((element) => {
    const box = element.getBoundingClientRect();
    return { row: Math.round(box.top), column: box.left, tip: element.title, element };
  });
}

// Reads what `grid.rs` wrote.
function gridMarks(chart) {
  const [columns, rows, words, lines] = ["columns", "rows", "words", "values"].map((name) => chart.dataset[name].split("\n"));
  const element = chart.querySelector("i") ?? chart.appendChild(document.createElement("i"));
  const [width, height] = [100 / columns.length, 100 / rows.length];
  const marks = rows.flatMap((label, fromBottom) =>
    lines[fromBottom].split(",").map((cell, column) => {
      const [value, index = 0] = cell.split(":");
      const row = rows.length - 1 - fromBottom;
      const place = { left: `${column * width}%`, top: `${row * height}%`, width: `${width}%`, height: `${height}%` };
      const tip = `${label}, ${columns[column]}: ${value.replace(/\B(?=(\d{3})+$)/g, ",")} ${words[index]}`;
      return value && { row, column, tip, element, place };
    }),
  );
  return Object.assign(marks.filter(Boolean), { size: [columns.length, rows.length] });
}

// The mark in the nearest row above or below that starts closest to `from`.
function markInNextRow(marks, from, step) {
  const distance = (mark) => [(mark.row - from.row) * step, Math.abs(mark.column - from.column)];
  const ahead = marks.filter((mark) => distance(mark)[0] > 0);
  return ahead.sort((a, b) => distance(a)[0] - distance(b)[0] || distance(a)[1] - distance(b)[1])[0];
}

function tellValues(chart) {
  const readout = Object.assign(document.createElement("output"), { className: "readout" });
  const figure = chart.closest("figure");
  figure.append(readout);
  let cells, current;
  const marks = () => (chart.dataset.values ? (cells ??= gridMarks(chart)) : elementMarks(chart));

  function select(mark) {
    current?.element.classList.remove("current");
    current = mark;
    readout.value = mark?.tip ?? "";
    if (mark) {
      Object.assign(mark.element.style, mark.place);
      mark.element.classList.add("current");
      const below = chart.matches(".plot *") ? chart.getBoundingClientRect().bottom + 20 : mark.element.getBoundingClientRect().bottom + 6;
      readout.style.top = `${below - figure.getBoundingClientRect().top}px`;
    }
  }

  function point(event) {
    if (!chart.dataset.values) {
      const element = event.target.closest("[title]");
      return select(element && { tip: element.title, element });
    }
    const box = chart.getBoundingClientRect();
    const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const [column, row] = shares.map((share, axis) => Math.floor(share * marks().size[axis]));
    select(marks().find((mark) => mark.row === row && mark.column === column));
  }

  function press(event) {
    const all = marks();
    const at = all.findIndex((mark) => (mark.place ? mark === current : mark.element === current?.element));
    const moves = {
      ArrowLeft: () => all[at - 1],
      ArrowRight: () => all[at + 1],
      ArrowUp: () => markInNextRow(all, all[at], -1),
      ArrowDown: () => markInNextRow(all, all[at], 1),
      Home: () => all[0],
      End: () => all.at(-1),
    };
    if (event.key === "Enter") current?.element.click();
    if (moves[event.key] && !event.altKey) {
      event.preventDefault();
      select(at < 0 ? all[0] : (moves[event.key]() ?? all[at]));
      current?.element.scrollIntoView({ block: "nearest" });
    }
  }

  chart.addEventListener("pointermove", point);
  chart.addEventListener("pointerdown", point);
  chart.addEventListener("keydown", press);
  chart.addEventListener("focus", () => select(current ?? marks()[0]));
  chart.addEventListener("blur", () => select());
  chart.addEventListener("pointerleave", () => document.activeElement === chart || select());
}

document.querySelectorAll(".chart").forEach(tellValues);
