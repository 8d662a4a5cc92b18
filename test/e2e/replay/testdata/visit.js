// Uses a report as a reader would, and leaves what it saw on the body.
const errors = [];
addEventListener("error", event => errors.push(event.message));
addEventListener("unhandledrejection", event => errors.push(String(event.reason)));
addEventListener("securitypolicyviolation", event => errors.push("tried to load " + event.blockedURI));

addEventListener("load", async () => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const settle = () => new Promise(done => setTimeout(done, 50));
  const span = box => box.plot.scales.x.max - box.plot.scales.x.min;
  // Axes and grids are grey, so a line is what has colour.
  const coloured = box => {
    const { width, height } = box.plot.ctx.canvas, pixels = box.plot.ctx.getImageData(0, 0, width, height).data;
    return pixels.some((red, i) => i % 4 === 0 && pixels[i + 3] > 0 && Math.abs(red - pixels[i + 2]) > 100);
  };

  await settle();
  const drawnAtLoad = all(".chart canvas").length;
  all(".workload > summary").forEach(summary => summary.click());
  while (all(".chart canvas").length < all(".chart").length && errors.length === 0) await settle();
  await settle();
  const charts = all(".chart").filter(box => box.plot && coloured(box)).map(box => box.parentElement.querySelector("h3").textContent);

  let zoomed = all("nav").length > 0;
  for (const nav of all("nav")) {
    const boxes = all(".chart", nav.parentElement), whole = span(boxes[0]), [reset, ...views] = all("button", nav);
    for (const view of views) {
      view.click();
      await settle();
      zoomed &&= boxes.every(box => span(box) < whole && span(box) === span(boxes[0]));
    }
    reset.click();
    await settle();
    zoomed &&= boxes.every(box => span(box) === whole);
  }

  const hidden = all(".u-series.u-off th");
  hidden[0]?.click();
  await settle();
  document.body.dataset.visit = JSON.stringify({
    errors, charts, drawnAtLoad, zoomed,
    headlines: all("main > .verdict .headline").map(p => p.textContent),
    mostPoints: Math.max(...all(".chart").map(box => box.plot?.data[0].length ?? 0)),
    toggled: all(".u-series.u-off").length === hidden.length - 1,
    overflows: document.documentElement.scrollWidth > innerWidth,
    images: document.images.length,
  });
});
