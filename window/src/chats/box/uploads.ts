/** Files on their way into a message. The host has the last word on limits; these spare a long upload. */

import type { Upload } from "../../api/operations.gen";
import { size } from "../words";

const MOST = 10;
const LARGEST = 20 * 2 ** 20;
export const LIMITS = `Up to ${MOST} files of 20 MB each; images up to 3.75 MB`;

export interface Attached extends Upload {
  id: string;
  size: number;
  /** A `data:` address, for an image. */
  preview?: string;
}

export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

/** The files that fit beside `already` others, and why the rest don't. */
export async function readFiles(
  files: File[],
  already: number,
): Promise<{ read: Attached[]; faults: string[] }> {
  const read: Attached[] = [];
  const faults: string[] = [];
  for (const file of files) {
    if (already + read.length >= MOST) {
      faults.push(`A message takes at most ${MOST} attachments. Send the rest in another.`);
      break;
    }
    if (file.size > LARGEST) {
      faults.push(`${file.name} has ${size(file.size)}, and the limit is 20 MB. Name its path instead.`);
      continue;
    }
    try {
      const address = await dataAddress(file);
      const preview = /^image\/(png|jpeg|gif|webp)$/.test(file.type) ? address : undefined;
      read.push({
        id: newId(),
        name: file.name || "file",
        size: file.size,
        data: base64Of(address),
        preview,
      });
    } catch {
      faults.push(`${file.name} can't be read. If it is a folder, attach the files in it.`);
    }
  }
  return { read, faults };
}

function base64Of(address: string): string {
  return address.split(";base64,")[1] ?? "";
}

function dataAddress(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
