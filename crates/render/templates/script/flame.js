// Zooms and searches the flame graph.

function enlivenFlame(chart) {
  const [input, zoomOut, result] = chart.previousElementSibling.children;
  const frames = [...chart.children].map((element) => {
    const [depth, start, width] = ["depth", "start", "width"].map((name) => Number(element.style.getPropertyValue(`--${name}`)));
    return { element, depth, start, width };
  });
  // Shares are rounded, so a frame goes by its middle.
  const holds = (outer, inner) => outer.depth <= inner.depth && Math.abs(inner.start + inner.width / 2 - outer.start - outer.width / 2) < outer.width / 2;

  function zoom(target) {
    chart.style.setProperty("--from", target.start);
    chart.style.setProperty("--span", target.width);
    for (const frame of frames) {
      frame.element.hidden = !holds(target, frame) && !holds(frame, target);
      frame.element.classList.toggle("caller", frame.depth < target.depth);
    }
    zoomOut.hidden = target === frames[0];
  }

  function search() {
    const query = input.value.trim().toLowerCase();
    let [share, outermost] = [0, undefined];
    for (const frame of frames) {
      const isFound = query !== "" && frame.element.textContent.toLowerCase().includes(query);
      frame.element.classList.toggle("found", isFound);
      // A frame follows its callers, and its time is part of theirs.
      if (isFound && !(outermost && holds(outermost, frame))) [share, outermost] = [share + frame.width, frame];
    }
    result.value = query && (outermost ? `${(100 * share).toFixed(1)}% of the time` : "No frame matches");
  }

  frames.forEach((frame) => frame.element.addEventListener("click", () => zoom(frame)));
  chart.addEventListener("keydown", (event) => event.key === "Escape" && zoom(frames[0]));
  zoomOut.addEventListener("click", () => zoom(frames[0]));
  input.addEventListener("input", search);
}

document.querySelectorAll(".flame").forEach(enlivenFlame);
