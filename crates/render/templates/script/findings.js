// Folds the lesser findings, except on paper. Without a script they are all open.
{
  let folded = [...document.querySelectorAll("details[data-folded]")];
  const setOpen = (open) => folded.forEach((card) => (card.open = open));
  setOpen(false);
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details:not([open])")];
    setOpen(true);
  });
  addEventListener("afterprint", () => setOpen(false));
}
