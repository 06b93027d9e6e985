import {
  DoubleSide,
  GLSL3,
  Matrix4,
  RawShaderMaterial,
  Vector2,
  Vector3,
  type ShaderMaterialParameters,
} from "libraries";
import { SHADERS } from "./shaders";

/** The uniforms that materials share. Each frame sets them. */
export const shared = {
  view: { value: new Matrix4() },
  eye: { value: new Vector3() },
  viewport: { value: new Vector2() },
  inch: { value: 1 },
  pixel: { value: 1 },
};

/** Stands for infinity in a uniform. */
export const FAR = 1e30;
export const finite = (height: number): number => Math.max(-FAR, Math.min(height, FAR));

/** Translucent, unless the options say otherwise. Keep it for good: disposing of it makes its program compile again. */
export function material(
  program: keyof typeof SHADERS,
  uniforms: Record<string, { value: unknown }>,
  options: ShaderMaterialParameters = {},
): RawShaderMaterial {
  const [vertexShader, fragmentShader] = SHADERS[program];
  return new RawShaderMaterial({
    vertexShader,
    fragmentShader,
    glslVersion: GLSL3,
    uniforms: { ...shared, ...uniforms },
    side: DoubleSide,
    transparent: true,
    premultipliedAlpha: true,
    depthWrite: false,
    ...options,
  });
}

export const channels = (colour: string): number[] =>
  [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255);
