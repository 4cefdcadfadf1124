// Paints one panel of the stage. dalab/lessons/playground/stage.py packs the arrays.
function unpack(text, width, unit = 1, Kind = Int16Array) {
  const values = new Kind(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
  const row = (_, i) => Array.from(values.subarray(i * width, (i + 1) * width), (v) => v * unit);
  return Array.from({ length: values.length / width }, row);
}

// Points as [x, y, class].
function cloud(text, perUnit = 1000, Kind = Int16Array) {
  return unpack(text, 3, 1, Kind).map(([x, y, label]) => [x / perUnit, y / perUnit, label]);
}

// `scene` has bounds, look, ink, sources and target, and may have regions and labels, a curve and values, links and weights.
function paint(canvas, scene) {
  const { bounds: [left, right, bottom, top], look, ink } = scene;
  const width = canvas.clientWidth, height = canvas.clientHeight;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d"), size = Math.max(1.6, width / 105);
  const at = (x, y) => [((x - left) / (right - left)) * width, ((top - y) / (top - bottom)) * height];
  pen.scale(devicePixelRatio, devicePixelRatio);

  function stroke(color, alpha, lineWidth, segments) {
    Object.assign(pen, { strokeStyle: color, globalAlpha: alpha, lineWidth, lineCap: "round" });
    pen.beginPath();
    for (const [from, to] of segments) pen.moveTo(...from), pen.lineTo(...to);
    pen.stroke();
  }
  function links(style, color, alpha, lineWidth) {
    const ends = unpack(scene.links?.[style] ?? "", 4, 0.001);
    stroke(color, alpha, lineWidth, ends.map(([a, b, c, d]) => [at(a, b), at(c, d)]));
  }
  function dot([x, y], radius, label, alpha, square) {
    Object.assign(pen, { fillStyle: look.classes[label], globalAlpha: alpha });
    pen.beginPath();
    square ? pen.rect(x - radius, y - radius, 2 * radius, 2 * radius) : pen.arc(x, y, radius, 0, 7);
    pen.fill();
  }

  if (scene.regions) {
    pen.globalAlpha = look.shade * (scene.labels ? 1 : 0.5);
    pen.drawImage(scene.regions, 0, 0, width, height);
  }
  scene.sources.forEach((points, source) => {
    for (const [x, y, label] of points) dot(at(x, y), 0.8 * size, label, 0.55, source);
  });
  const values = unpack(scene.values ?? "", 1, 0.001);
  stroke(look.warning, 0.45, size / 3, values.map(([value], i) => [at(...scene.target[i]), at(scene.target[i][0], value)]));
  links("plain", ink, 0.45, width / 380);

  const labels = scene.labels && unpack(scene.labels, 1).flat(), crosses = [];
  Object.assign(pen, { strokeStyle: ink, lineWidth: size / 5 });
  scene.target.forEach(([a, b, truth], i) => {
    const [x, y] = at(a, b), label = labels?.[i] ?? truth, r = 0.95 * size;
    dot([x, y], size, scene.numbers ? 1 : label, 1);
    if (label === truth) pen.stroke();
    else crosses.push([[x - r, y - r], [x + r, y + r]], [[x - r, y + r], [x + r, y - r]]);
  });
  const sources = scene.sources.flat();
  Object.assign(pen, { strokeStyle: ink, globalAlpha: 0.55, lineWidth: size / 4 });
  unpack(scene.weights ?? "", 1, 0.01).forEach(([weight], i) => {
    pen.beginPath();
    pen.arc(...at(...sources[i]), 1.2 * size * Math.sqrt(weight), 0, 7);
    pen.stroke();
  });
  links("faint", ink, 0.3, width / 600);
  links("warning", look.warning, 0.95, size / 2.2);
  stroke(ink, 1, size / 3.2, crosses);
  const curve = unpack(scene.curve ?? "", 2, 0.001).map((point) => at(...point));
  stroke(ink, scene.values ? 1 : 0.3, 0.7 * size, curve.slice(1).map((point, i) => [curve[i], point]));
  links("strong", ink, 0.9, size);
}
