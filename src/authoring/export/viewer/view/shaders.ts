// `view` takes a position less the eye's to clip space. Leaving the eye out keeps far-off levels from shimmering.
const PREAMBLE = `
precision highp float;
precision highp int;
uniform mat4 view;
uniform vec3 eye;
uniform vec2 viewport;
uniform float slice, inch, pixel, opacity;
`;

/** Marks stand a little above their place and are drawn a little nearer, so that the floor does not cut them. */
const MARK = `
vec4 mark(vec3 at) {
  vec3 offset = at + vec3(0, 0, 3.0 * inch) - eye;
  return view * vec4(offset * max(0.5, 1.0 - 24.0 * inch / length(offset)), 1);
}`;

/** Each program's vertex shader and fragment shader. */
export const SHADERS = {
  solid: [
    `${PREAMBLE}
in vec3 position;
in uint owner;
out vec3 offset;
flat out uint solid;
void main() {
  offset = position - eye;
  solid = owner;
  gl_Position = view * vec4(offset, 1);
}`,
    `${PREAMBLE}
uniform vec4 tint;
uniform vec2 heights;
uniform float lowest;
uniform int blamed[8];
in vec3 offset;
flat in uint solid;
out vec4 colour;
void main() {
  vec3 at = offset + eye, normal = normalize(cross(dFdx(offset), dFdy(offset)));
  // A grid of 64 inches, or of 2 metres, gives floors their scale and their slope.
  vec2 cell = at.xy / (inch == 1.0 ? 64.0 : 2.0), spread = max(fwidth(cell), 1e-6);
  if (at.z > slice || at.z < lowest) discard;
  vec2 lines = 1.0 - min(abs(fract(cell - 0.5) - 0.5) / spread, 1.0);
  float grid = max(lines.x, lines.y) * step(0.5, normal.z) * (1.0 - smoothstep(0.02, 0.2, max(spread.x, spread.y)));
  float rise = clamp((at.z - heights.x) / (heights.y - heights.x), 0.0, 1.0);
  vec3 base = mix(vec3(0.25, 0.29, 0.36), vec3(0.47, 0.5, 0.55), rise) * (0.97 + 0.06 * fract(float(solid) * 0.618));
  float light = 0.55 + 0.4 * dot(normal, normalize(vec3(-0.5, -0.3, 0.8))) + 0.14 * normal.z;
  vec3 shade = mix(base * max(light, 0.3) + 0.03 + 0.035 * grid, tint.rgb, tint.a);
  for (int i = 0; i < 8; i++) if (blamed[i] == int(solid)) shade = mix(shade, vec3(1.0, 0.33, 0.25) * max(light, 0.6), 0.65);
  colour = vec4(shade, 1) * opacity;
}`,
  ],
  floor: [
    `${PREAMBLE}${MARK}
in vec3 position;
out float height;
void main() {
  gl_Position = mark(position - vec3(0, 0, 2.0 * inch));
  height = position.z;
}`,
    `${PREAMBLE}
uniform vec3 tone;
in float height;
out vec4 colour;
void main() {
  if (height > slice) discard;
  colour = vec4(tone, 1) * opacity;
}`,
  ],
  stroke: [
    `${PREAMBLE}${MARK}
uniform vec3 palette[16];
uniform int hidden;
uniform float width;
// A corner: its share along the line, its offset across, and 1 if it is of the arrowhead.
in vec3 position;
in vec3 from;
in vec3 to;
in uvec2 style;
flat out vec3 tone;
out float dash, height;
void main() {
  vec4 a = mark(from), b = mark(to);
  bool isArrow = position.z > 0.5;
  if ((hidden >> style.x & 1) == 1 || max(a.w, b.w) < inch || isArrow && (style.y & 1u) == 0u) {
    gl_Position = vec4(0, 0, 2, 1);
    return;
  }
  // An end behind the eye has no place on the screen, so it is pulled in.
  float first = a.w < inch ? (inch - a.w) / (b.w - a.w) : 0.0, last = b.w < inch ? (inch - a.w) / (b.w - a.w) : 1.0;
  vec4 start = mix(a, b, first), end = mix(a, b, last);
  vec2 corner = position.xy, span = (end.xy / end.w - start.xy / start.w) * viewport;
  vec2 along = span / max(length(span), 1e-6), across = vec2(-along.y, along.x);
  float share = mix(first, last, isArrow ? 0.6 : corner.x), size = min((9.0 + 2.2 * width) * pixel, 0.6 * length(span));
  gl_Position = mix(a, b, share);
  // Far links grow thin, so that a dense graph does not hide its level.
  float thickness = (style.y & 4u) != 0u ? 1.3 : width > 2.0 ? width : clamp(4.5 * inch * viewport.y / pixel / gl_Position.w, 0.5, width);
  size *= sqrt(thickness / width);
  gl_Position.xy += (isArrow ? (along * corner.x + across * corner.y) * size : across * corner.y * thickness * pixel) / viewport * gl_Position.w;
  tone = palette[style.x];
  dash = (style.y & 2u) == 0u || isArrow ? 0.0 : share * distance(from, to) / (14.0 * inch);
  height = mix(from.z, to.z, share);
}`,
    `${PREAMBLE}
flat in vec3 tone;
in float dash, height;
out vec4 colour;
void main() {
  if (fract(dash) > 0.55 || height > slice) discard;
  colour = vec4(tone, 1) * opacity;
}`,
  ],
  node: [
    `${PREAMBLE}${MARK}
in vec3 position;
// Its colour, then 0 if the hull cannot use it, a half if it can, and 1 if it is in a finding.
in vec4 look;
flat out vec4 style;
void main() {
  gl_Position = position.z > slice ? vec4(0, 0, 2, 1) : mark(position);
  gl_Position.z -= 1e-5 * gl_Position.w;
  style = look;
  gl_PointSize = pixel * clamp(30.0 * inch * viewport.y / pixel / gl_Position.w, 4.5, 14.0) * (look.a > 0.75 ? 1.7 : look.a < 0.25 ? 0.7 : 1.0);
}`,
    `${PREAMBLE}
flat in vec4 style;
out vec4 colour;
void main() {
  float radius = 2.0 * length(gl_PointCoord - 0.5), edge = fwidth(radius);
  vec3 ring = style.a > 0.75 ? vec3(1.0, 0.25, 0.2) : style.a < 0.25 ? style.rgb : vec3(1);
  float core = style.a > 0.75 ? 0.55 : 0.72;
  colour = vec4(mix(style.rgb, ring, smoothstep(core - edge, core, radius)), 1) * opacity * (1.0 - smoothstep(1.0 - edge, 1.0, radius));
}`,
  ],
};
