// Turns each space of the report and plays its points. Without scripts, the still figure stays in its place.
const INK = "#1d232b", SOFT = "#566070", RULE = "#c5cad1";
const REACH = 14; // pixels within which a point answers the pointer
// The markers of the still figure: corners, the first one's angle, and the radius of every second corner.
const SHAPES = [[16, 0, 1], [4, 45, 1], [3, -90, 1], [4, 0, 1], [3, 90, 1], [8, 0, 0.45], [8, 45, 0.45], [10, -90, 0.45]];
const radians = (degrees) => (degrees * Math.PI) / 180;
const player = new Audio();

function mark(pen, scene, group, x, y, radius) {
  const [corners, start, waist] = SHAPES[group];
  pen.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const angle = radians(start + (360 * corner) / corners);
    const length = radius * (group ? 1.25 : 1) * (corner % 2 ? waist : 1);
    pen.lineTo(x + length * Math.cos(angle), y + length * Math.sin(angle));
  }
  pen.fillStyle = scene.colours[group];
  pen.fill();
}

function addKey(list, scene) {
  if (scene.groups.length && scene.legend) list.appendChild(document.createElement("li")).append(`${scene.legend}:`);
  scene.groups.forEach((name, group) => {
    const sample = Object.assign(document.createElement("canvas"), { width: 40, height: 40 });
    mark(sample.getContext("2d"), scene, group, 20, 20, 14);
    list.appendChild(document.createElement("li")).append(sample, name);
  });
}

// From a point to its place on the canvas and its nearness to the viewer.
function projection(scene, [azimuth, elevation], width, height) {
  const [sinA, cosA, sinE, cosE] = [azimuth, elevation].flatMap((a) => [Math.sin(radians(a)), Math.cos(radians(a))]);
  const [mx, my, mz] = scene.limits.map(([low, high]) => (low + high) / 2);
  const [length, depth, tall] = scene.limits.map(([low, high]) => high - low);
  const floor = Math.hypot(length, depth), diagonal = Math.hypot(floor, tall);
  const scale = Math.min((width - 40) / floor, (height - 40) / (floor * Math.abs(sinE) + tall * cosE));
  return ([x, y, z]) => {
    const across = (y - my) * cosA - (x - mx) * sinA, towards = (x - mx) * cosA + (y - my) * sinA;
    const up = (z - mz) * cosE - towards * sinE;
    return [width / 2 + scale * across, height / 2 - scale * up, (towards * cosE + (z - mz) * sinE) / diagonal];
  };
}

function line(pen, from, to, colour) {
  pen.beginPath();
  pen.moveTo(from[0], from[1]);
  pen.lineTo(to[0], to[1]);
  pen.strokeStyle = colour;
  pen.stroke();
}

function drawBox(pen, scene, project) {
  const corner = (bits) => project(scene.limits.map((ends, axis) => ends[(bits >> axis) & 1]));
  pen.fillStyle = "#f4f7fa";
  pen.beginPath();
  for (const bits of [0, 1, 3, 2]) pen.lineTo(...corner(bits).slice(0, 2));
  pen.fill();
  scene.axes.forEach((title, axis) => {
    const edges = [0, 1, 2, 3, 4, 5, 6, 7]
      .filter((bits) => !((bits >> axis) & 1))
      .map((bits) => [corner(bits), corner(bits | (1 << axis))]);
    for (const edge of edges) line(pen, ...edge, "#e6e9ed");
    // The title runs along the lowest edge, or the leftmost upright, and points to the higher values.
    const outward = ([from, to]) => (axis === 2 ? -from[0] - to[0] : from[1] + to[1]);
    const [from, to] = edges.reduce((best, edge) => (outward(edge) > outward(best) ? edge : best));
    if (Math.hypot(to[0] - from[0], to[1] - from[1]) < 20) return;
    line(pen, from, to, SOFT);
    const backwards = to[0] < from[0] - 0.01;
    pen.save();
    pen.translate((from[0] + to[0]) / 2, (from[1] + to[1]) / 2);
    pen.rotate(Math.atan2(to[1] - from[1], to[0] - from[0]) + (backwards ? Math.PI : 0));
    Object.assign(pen, { fillStyle: SOFT, textAlign: "center" });
    pen.fillText(backwards ? `← ${title}` : `${title} →`, 0, axis === 2 ? -12 : 14);
    pen.restore();
  });
}

// Names go to the right of their points or else to the left. One that would cover an earlier name is left out.
function drawNames(pen, scene, places, order, width) {
  const taken = [];
  for (const point of order) {
    const [x, y] = places[point], length = pen.measureText(scene.labels[point]).width;
    const free = (left) => !taken.some((box) => Math.abs(box.y - y) < 13 && left < box.right && left + length > box.left);
    const left = [x + 10, x - 10 - length, 2].find((at, side) =>
      side < 2 ? at > 0 && at + length < width && free(at) : !taken.length);
    if (left === undefined) continue;
    taken.push({ left, right: left + length, y });
    Object.assign(pen, { strokeStyle: "#fffd", lineWidth: 3, lineJoin: "round", fillStyle: INK });
    pen.strokeText(scene.labels[point], left, y);
    pen.fillText(scene.labels[point], left, y);
  }
}

function show(root) {
  const scene = JSON.parse(root.querySelector("script").textContent);
  const [canvas, list, button, status] = ["canvas", "select", ".play", "output"].map((part) => root.querySelector(part));
  const pen = canvas.getContext("2d");
  let view = [...scene.view], places = [], hovered = -1, chosen = -1, drag = null, frame = 0;

  function draw() {
    const { clientWidth: width, clientHeight: height } = canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    const project = projection(scene, view, width, height);
    drawBox(pen, scene, project);
    places = scene.points.map(project);
    const order = places.map((_, point) => point).sort((a, b) => places[a][2] - places[b][2]);
    const singled = [...new Set([hovered, chosen])].filter((point) => point >= 0);
    for (const point of scene.crowded ? singled : order) {
      line(pen, places[point], project([...scene.points[point].slice(0, 2), scene.limits[2][0]]), RULE);
    }
    const radius = Math.max(1.5, Math.min(5.5, 60 / Math.sqrt(order.length)));
    for (const point of order) {
      const [x, y, nearness] = places[point];
      mark(pen, scene, scene.members[point], x, y, radius * (1 + 0.6 * nearness));
    }
    for (const point of singled) {
      pen.beginPath();
      pen.arc(places[point][0], places[point][1], 9, 0, 2 * Math.PI);
      Object.assign(pen, { strokeStyle: INK, lineWidth: point === chosen ? 2 : 1 }).stroke();
    }
    drawNames(pen, scene, places, new Set([...singled, ...(scene.crowded ? [] : order.reverse())]), width);
  }

  function redraw() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  }

  function turn(across, up) {
    view = [view[0] - across, Math.max(-90, Math.min(90, view[1] + up))];
    redraw();
  }

  function pointAt({ offsetX, offsetY }) {
    let found = -1, least = REACH;
    places.forEach(([x, y], point) => {
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [found, least] = [point, distance];
    });
    return found;
  }

  function choose(point) {
    chosen = list.selectedIndex = point;
    player.pause();
    button.disabled = !scene.sounds[point];
    status.value = `${scene.labels[point]}: ${scene.points[point].map((v) => v.toPrecision(3).replace("-", "−")).join(", ")}`;
    redraw();
  }

  function play() {
    choose(list.selectedIndex);
    if (!scene.sounds[chosen]) return;
    player.src = `data:audio/mpeg;base64,${scene.sounds[chosen]}`;
    player.play().then(
      () => (button.textContent = "Stop"),
      (error) => error.name === "AbortError" || (status.value = "This browser cannot play the sound."),
    );
  }

  const toggle = () => (button.textContent === "Stop" ? player.pause() : play());
  for (const event of ["pause", "emptied"]) player.addEventListener(event, () => (button.textContent = "Play"));
  canvas.onpointerdown = (event) => {
    drag = { x: event.clientX, y: event.clientY, moved: 0 };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (drag) {
      const across = event.clientX - drag.x, up = event.clientY - drag.y;
      drag = { x: event.clientX, y: event.clientY, moved: drag.moved + Math.hypot(across, up) };
      turn(across / 2, up / 2);
    } else if (hovered !== (hovered = pointAt(event))) {
      canvas.style.cursor = hovered < 0 ? "" : "pointer";
      redraw();
    }
  };
  canvas.onpointerup = (event) => {
    if (drag?.moved < 5 && pointAt(event) >= 0) {
      list.selectedIndex = pointAt(event);
      play();
    }
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [-5, 0], ArrowRight: [5, 0], ArrowUp: [0, -5], ArrowDown: [0, 5] }[event.key];
    if (step) turn(...step);
    else if (event.key === "Enter" || event.key === " ") toggle();
    else return;
    event.preventDefault();
  };
  list.onchange = () => choose(list.selectedIndex);
  button.onclick = toggle;
  root.querySelector(".reset").onclick = () => {
    view = [...scene.view];
    redraw();
  };

  for (const label of scene.labels) list.append(new Option(label));
  addKey(root.querySelector(".key"), scene);
  root.hidden = false;
  new ResizeObserver(draw).observe(canvas);
}

document.querySelectorAll(".space").forEach(show);
