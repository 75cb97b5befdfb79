// A job's rate since the page was opened, drawn in an SVG whose view box is 1000 by 100.
const SHORTEST_SPAN = 60_000;
const LONGEST_SPAN = 30 * 60_000;

export class RateChart {
  #samples = [];

  constructor(svg) {
    this.svg = svg;
  }

  /** Draws one more sample, and returns the labels of the axes. */
  add(rate, now = Date.now()) {
    this.#samples = [...this.#samples.filter(({ at }) => at >= now - LONGEST_SPAN), { at: now, rate }];
    const span = Math.max(now - this.#samples[0].at, SHORTEST_SPAN);
    const top = roundUp(Math.max(1, ...this.#samples.map((sample) => sample.rate)));
    const points = this.#samples.map(({ at, rate }) => [1000 - ((now - at) / span) * 1000, 100 - (rate / top) * 100]);
    const line = `M${points.join("L")}`;
    this.svg.querySelector(".line").setAttribute("d", line);
    this.svg.querySelector(".area").setAttribute("d", `${line}V100H${points[0][0]}Z`);
    return { top, middle: top / 2, since: `${Math.round(span / 60_000)} min ago` };
  }
}

function roundUp(value) {
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return magnitude * [1, 2, 3, 4, 6, 8, 10].find((step) => step * magnitude >= value);
}
