// The relations as rows on a timeline. Only those in sight are in the page, so any number is quick.

const TICK_SECONDS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
const TICK_PIXELS = 70, SPARE_ROWS = 10;

class List {
  show(scene, relations, chosen) {
    Object.assign(this, { scene, relations, chosen });
    $("rows").replaceChildren();
    this.rowHeight = this.tallestRow();
    $("rows").style.height = `${relations.length * this.rowHeight}px`;
    const place = relations.indexOf(chosen) * this.rowHeight, box = $("timeline");
    if (place >= 0) box.scrollTop = Math.min(Math.max(box.scrollTop, place + this.rowHeight - box.clientHeight), place);
    this.fill();
    this.drawAxis();
  }

  fill() {
    const { scrollTop, clientHeight } = $("timeline"), height = this.rowHeight;
    const first = Math.max(Math.floor(scrollTop / height) - SPARE_ROWS, 0);
    const inSight = this.relations.slice(first, Math.ceil((scrollTop + clientHeight) / height) + SPARE_ROWS);
    $("rows").replaceChildren(...inSight.map((each, k) => {
      const node = this.row(each);
      Object.assign(node.style, { top: `${(first + k) * height}px`, height: `${height}px` });
      return node;
    }));
  }

  // Text wraps, so every row gets the height of the wordiest.
  tallestRow() {
    const longest = (size) => this.relations.reduce((a, b) => (size(b) > size(a) ? b : a), this.relations[0]);
    if (!this.relations.length) return 1;
    const probe = this.row({ ...longest((r) => r.resembles?.sentence.length ?? !!r.cause), sentence: `${longest((r) => r.sentence.length).sentence} MM` });
    $("rows").style.height = "100vh"; // which brings the scroll bar
    $("rows").append(probe);
    return probe.offsetHeight;
  }

  row(relation) {
    const { scene } = this, { sentence, score, outcome, begin, end, index } = relation;
    const value = [score?.toFixed(2), outcome].filter(Boolean).join(" ");
    const node = barRow("div", sentence, value, begin / scene.frames, end / scene.frames);
    node.className += ` ${outcome}${relation === this.chosen ? " chosen" : ""}`;
    if (relation.cause) node.append(element("small", "why", this.why(relation)));
    Object.assign(node, { role: "option", ariaSelected: relation === this.chosen, title: scene.span(relation) });
    node.dataset.index = index;
    return node;
  }

  why({ cause, resembles }) {
    return resembles ? `${words(cause)}; true: ${resembles.sentence}, ${this.scene.span(resembles)}` : "like no true relation";
  }

  drawAxis() {
    const { frames, fps } = this.scene, width = $("timeline").clientWidth, length = frames / fps;
    const step = TICK_SECONDS.find((each) => (each / length) * width >= TICK_PIXELS) ?? length;
    $("axis").style.width = `${width}px`;
    $("axis").replaceChildren(...Array.from({ length: Math.max(Math.ceil(length / step - 0.5), 1) }, (_, k) => {
      const tick = element("small", "", clock(this.scene.seconds(Math.round(k * step * fps)), step < 1 ? 1 : 0));
      tick.style.left = `${(100 * k * step) / length}%`;
      return tick;
    }));
  }

  save() {
    const { scene } = this, judged = summary.scores ? ["outcome", "cause"] : [];
    const titles = "video subject_id subject predicate object_id object begin_frame end_frame begin_s end_s score".split(" ");
    const rows = this.relations.map((r) => [
      scene.id, r.subject.id, r.subject.category, r.predicate, r.object.id, r.object.category, r.begin, r.end,
      ...[r.begin, r.end].map((frame) => Number(scene.seconds(frame).toFixed(3))), r.score, ...judged.map((key) => r[key]),
    ]);
    const cell = (value) => {
      if (typeof value !== "string") return value ?? "";
      const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value; // not a formula
      return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    };
    const lines = [[...titles, ...judged], ...rows].map((row) => `${row.map(cell).join(",")}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
    Object.assign(element("a", ""), { href, download: `${scene.id}.csv` }).click();
  }
}
