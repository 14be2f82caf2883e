for (const section of document.querySelectorAll(".allocations")) {
  const flame = section.querySelector(".flame");
  const boxes = [...flame.querySelectorAll("button")];
  const read = (box, name) => Number(box.style.getPropertyValue(name));
  for (const box of boxes) {
    const describe = () => { section.querySelector(".pointed").textContent = box.title; };
    box.addEventListener("pointerenter", describe);
    box.addEventListener("focus", describe);
    box.addEventListener("click", () => {
      const from = read(box, "--left"), span = read(box, "--width"), rounding = 1e-3;
      flame.style.setProperty("--from", from);
      flame.style.setProperty("--span", span);
      for (const other of boxes) {
        const left = read(other, "--left");
        other.hidden = left + read(other, "--width") < from + rounding || left > from + span - rounding;
      }
    });
  }
}
