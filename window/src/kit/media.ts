import { createStore, useStore } from "./store";

/** The same width as the style sheets' `@media (max-width: 720px)`. */
const query = matchMedia("(max-width: 720px)");
const phone = createStore(query.matches);
query.addEventListener("change", () => phone.set(query.matches));

export function usePhone(): boolean {
  return useStore(phone);
}
