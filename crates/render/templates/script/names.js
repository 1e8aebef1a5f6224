// The names that a row of a table stands for.

// Reads what `name_list.rs` wrote.
function unpackNames(text) {
  let [name, start, end] = ["", 0, 0];
  return text.split("\n").slice(0, -1).map((line) => {
    const fields = line.split("\t");
    if (fields.length > 1) [start, end] = fields.map(Number);
    return (name = name.slice(0, start) + fields.at(-1) + name.slice(name.length - end));
  });
}

// Whether `name` is one that `pattern` stands for, with or without the pattern's folders.
function fitsPattern(name, pattern) {
  const folders = pattern.split("/");
  const [first, ...rest] = folders.slice(-name.split("/").length).join("/").split("*");
  let at = first.length;
  const follows = (piece) => (at = name.indexOf(piece, at)) >= 0 && (at += piece.length) >= 0;
  return name.startsWith(first) && rest.every(follows) && name.endsWith(rest.at(-1) ?? name);
}
