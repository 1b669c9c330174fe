/** Handing text to the user: on the clipboard, or as a file. */

import { toast } from "./toast";

export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toast("The browser didn't allow copying.", {
      detail: "Select the text and copy it by hand.",
      tone: "danger",
    });
    return false;
  }
}

export function download(name: string, content: string | Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
