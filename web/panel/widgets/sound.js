/** The chime that announces a pause, and its switch. */

import { icon, iconButton } from "./dom.js";
import { keep, kept } from "../state/kept.js";

export function chime() {
  if (kept("muted")) return;
  const audio = new AudioContext();
  for (const [at, frequency] of [660, 880].entries()) {
    const start = audio.currentTime + at * 0.16;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain: 0.15 });
    volume.gain.setTargetAtTime(0, start, 0.12);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.8);
  }
  setTimeout(() => audio.close(), 1500);
}

export function soundSwitch() {
  const control = iconButton("bell", "Sound when the workflow pauses", () => {
    keep("muted", !kept("muted"));
    show();
  });
  const show = () => {
    control.setAttribute("aria-pressed", String(!kept("muted")));
    control.replaceChildren(icon(kept("muted") ? "muted" : "bell"));
  };
  show();
  return control;
}
