// ComfyUI's two script modules.

declare module "*/scripts/app.js" {
  export const app: import("types/comfy").App;
}

declare module "*/scripts/api.js" {
  export const api: import("types/comfy").Api;
}
