// Pan and zoom by dragging, pinching, the wheel and the keyboard.

const KEYS = new Map([
  ["ArrowLeft", (view) => view.pan(60, 0)],
  ["ArrowRight", (view) => view.pan(-60, 0)],
  ["ArrowUp", (view) => view.pan(0, 60)],
  ["ArrowDown", (view) => view.pan(0, -60)],
  ["+", (view) => view.zoom(1.5)],
  ["=", (view) => view.zoom(1.5)],
  ["-", (view) => view.zoom(1 / 1.5)],
]);
// A press that travels fewer pixels than this is a tap.
const TAP = 5;

/** `moved()` follows each change of the view; `hover` and `tap` get a pixel. */
export function followGestures(element, view, { moved, hover, tap }) {
  const pressed = new Map();
  let travelled = 0;

  function pixel({ clientX, clientY }) {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  element.onpointerdown = (event) => {
    if (event.button) return;
    element.setPointerCapture(event.pointerId);
    if (!pressed.size) travelled = 0;
    pressed.set(event.pointerId, pixel(event));
  };
  element.onpointermove = (event) => {
    const [before, now] = [pressed.get(event.pointerId), pixel(event)];
    if (!before) return hover(...now);
    const other = [...pressed.values()].find((point) => point !== before);
    pressed.set(event.pointerId, now);
    travelled += apart(before, now);
    if (travelled < TAP) return;
    view.pan((now[0] - before[0]) / pressed.size, (now[1] - before[1]) / pressed.size);
    if (other && apart(before, other)) {
      const middle = [0, 1].map((axis) => (now[axis] + other[axis]) / 2);
      view.zoom(apart(now, other) / apart(before, other), ...middle);
    }
    moved();
  };
  element.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && travelled < TAP) tap(...pixel(event));
  };
  element.onpointercancel = (event) => pressed.delete(event.pointerId);
  element.onwheel = (event) => {
    event.preventDefault();
    view.zoom(Math.exp(-event.deltaY / 400), ...pixel(event));
    moved();
  };
  element.onkeydown = (event) => {
    if (!KEYS.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS.get(event.key)(view);
    moved();
  };
}
