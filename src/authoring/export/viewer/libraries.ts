// All that the page takes from libraries. It is bundled apart from the page, so that its large bundle seldom changes.
export { batch, computed, effect, signal, type Signal } from "@preact/signals";
export { render, type ComponentChildren } from "preact";
export { useLayoutEffect, useRef, useState } from "preact/hooks";
export { Fragment, jsx, jsxs } from "preact/jsx-runtime";
export {
  BackSide,
  Box2,
  Box3,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  FrontSide,
  GLSL3,
  GreaterDepth,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  MOUSE,
  MathUtils,
  Matrix4,
  Mesh,
  Object3D,
  PerspectiveCamera,
  Plane,
  Points,
  RawShaderMaterial,
  Ray,
  Raycaster,
  Scene as Stage,
  Vector2,
  Vector3,
  WebGLRenderer,
  type ShaderMaterialParameters,
} from "three";
export { MeshBVH } from "three-mesh-bvh";
export { OrbitControls } from "three/examples/jsm/controls/OrbitControls.js";
export { TransformControls } from "three/examples/jsm/controls/TransformControls.js";
