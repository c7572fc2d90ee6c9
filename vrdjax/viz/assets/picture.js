// The boxes, arrows and labels over a frame. A label that finds no free place is left out.

const LABEL_HEIGHT = 17, WORDS = 2, COVERED = 0.2, ALONG = [0.5, 0.3, 0.7, 0.1, 0.9];
const FADED = 0.4;
const holdsAt = (frame) => (each) => each.begin <= frame && frame < each.end;

class Picture {
  constructor(scene, frame) {
    const canvas = $("canvas"), { width, height } = canvas.getBoundingClientRect();
    Object.assign(this, { width, height, labels: [], context: canvas.getContext("2d") });
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = "13px system-ui, sans-serif";
    const seen = scene.tracks.filter(({ span: [begin, end] }) => begin <= frame && frame < end);
    const scaled = (track) => scene.box(track, frame).map((value) => (value * width) / scene.size[0]);
    this.boxes = new Map(seen.map((track) => [track, scaled(track)]));
  }

  // They come best first. Returns how many have a label.
  draw(relations) {
    const pairs = new Map(), isPredicted = new Map();
    for (const each of relations) {
      const key = `${each.subject.name}\n${each.object.name}\n${each.score === null}`;
      (pairs.get(key) ?? pairs.set(key, []).get(key)).push(each);
      for (const track of [each.subject, each.object]) isPredicted.set(track, isPredicted.get(track) || each.score !== null);
    }
    for (const [track, [left, top, right, bottom]] of this.boxes) {
      this.pen(track, isPredicted.has(track) ? 1 : FADED, isPredicted.get(track) === false);
      this.context.strokeRect(left, top, right - left, bottom - top);
    }
    const arrows = [...pairs.values()].map((own) => [own.slice(0, WORDS), this.arrow(own[0])]);
    const unnamed = new Set(this.boxes.keys());
    let labelled = 0;
    for (const [own, places] of arrows) {
      const text = own.map((each) => `${each.predicate} ${each.score?.toFixed(2) ?? "(true)"}`).join(", ");
      if (this.label(text, own[0].subject, 0.9, places)) labelled += own.length;
      for (const track of [own[0].subject, own[0].object]) if (unnamed.delete(track)) this.name(track, 0.8);
    }
    for (const track of unnamed) this.name(track, FADED);
    return labelled;
  }

  // The smallest object at a point.
  trackAt(x, y) {
    const area = ([, [left, top, right, bottom]]) => (right - left) * (bottom - top);
    const around = [...this.boxes].filter(([, [left, top, right, bottom]]) => left <= x && x <= right && top <= y && y <= bottom);
    return around.sort((a, b) => area(a) - area(b))[0]?.[0];
  }

  pen(track, opacity, isDashed = false) {
    this.context.strokeStyle = this.context.fillStyle = `hsl(${track.hue} 90% 68% / ${opacity})`;
    this.context.lineWidth = opacity > FADED ? 2 : 1;
    this.context.setLineDash(isDashed ? [6, 5] : []);
  }

  // Returns the places for its label, best first.
  arrow({ subject, object, score }) {
    const [[x, y], [tipX, tipY]] = [subject, object].map((track) => {
      const [left, top, right, bottom] = this.boxes.get(track);
      return [(left + right) / 2, (top + bottom) / 2];
    });
    const angle = Math.atan2(y - tipY, x - tipX), { context } = this;
    this.pen(subject, 1, score === null);
    context.stroke(new Path2D(`M ${x} ${y} L ${tipX} ${tipY}`));
    const barbs = [-0.45, 0.45].map((turn) => `L ${tipX + 12 * Math.cos(angle + turn)} ${tipY + 12 * Math.sin(angle + turn)}`);
    context.fill(new Path2D(`M ${tipX} ${tipY} ${barbs.join(" ")} Z`));
    const rows = Math.hypot(tipX - x, tipY - y) > 100 ? [0, -1.2, 1.2] : [-1.2, 1.2, 0];
    return rows.flatMap((row) => ALONG.map((share) => [x + share * (tipX - x), y + share * (tipY - y) + row * LABEL_HEIGHT]));
  }

  name(track, opacity) {
    const [left, top, right, bottom] = this.boxes.get(track), half = LABEL_HEIGHT / 2;
    const rows = [top - half, bottom + half, top + half, bottom - half];
    this.label(track.name, track, opacity, rows.map((y) => [(left + right) / 2, y]));
  }

  label(text, owner, opacity, centres) {
    const { context, labels, width, height } = this;
    if (labels.reduce((sum, each) => sum + each.length * LABEL_HEIGHT, 0) > COVERED * width * height) return false;
    const length = Math.min(context.measureText(text).width + 8, width);
    const inside = (middle, size, limit) => Math.max(Math.min(middle - size / 2, limit - size), 0);
    const place = centres
      .map(([x, y]) => ({ left: inside(x, length, width), top: inside(y, LABEL_HEIGHT, height), length }))
      .find((a) => !labels.some((b) => a.left < b.left + b.length && b.left < a.left + length && Math.abs(a.top - b.top) < LABEL_HEIGHT));
    if (!place) return false;
    labels.push(place);
    this.pen(owner, opacity);
    context.fillRect(place.left, place.top, length, LABEL_HEIGHT);
    context.fillStyle = `rgb(0 0 0 / ${2 * opacity})`;
    context.fillText(text, place.left + 4, place.top + 13, length - 8);
    return true;
  }
}
