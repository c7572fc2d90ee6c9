// The footage and its clock. With no footage, the boxes play alone.

class Player {
  constructor(onFrame) {
    Object.assign(this, { onFrame, frame: 0, request: null, footage: $("footage") });
  }

  open(scene) {
    this.pause();
    this.scene = scene;
    const [width, height] = scene.size, { footage } = this;
    Object.assign($("stage").style, { aspectRatio: `${width} / ${height}`, maxWidth: `${(70 * width) / height}vh` });
    $("scrubber").max = scene.frames - 1;
    footage.hidden = !scene.footage;
    if (!scene.footage) return;
    URL.revokeObjectURL(footage.src);
    const text = atob(scene.footage), bytes = new Uint8Array(text.length).map((_, k) => text.charCodeAt(k));
    footage.src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
  }

  seek(frame) {
    this.frame = Math.max(0, Math.min(Math.floor(frame) || 0, this.scene.frames - 1));
    this.began = performance.now() / 1000 - this.frame / this.scene.fps;
    if (this.scene.footage) this.footage.currentTime = (this.frame + 0.5) / this.scene.fps;
  }

  play() {
    const { scene, footage } = this, last = scene.frames - 1;
    this.seek(this.frame < last ? this.frame : 0);
    const tick = () => {
      const seconds = scene.footage && !footage.error ? footage.currentTime : performance.now() / 1000 - this.began;
      this.frame = Math.min(Math.floor(seconds * scene.fps), last);
      this.request = requestAnimationFrame(tick);
      if (this.frame === last) this.pause();
      this.onFrame();
    };
    if (scene.footage) footage.play().catch(() => {}); // a pause may come before it starts
    $("play").textContent = "Pause";
    tick();
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    this.footage.pause();
    $("play").textContent = "Play";
  }
}
