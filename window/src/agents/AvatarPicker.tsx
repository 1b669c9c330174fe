/** Picks an agent's character and colour, or a photo. Each pick saves at once. */

import { ImageUp } from "lucide-react";
import { useRef } from "react";
import { call, Refused, useAction } from "../api";
import { attempt, Button, Refusal } from "../kit";
import { type Faced, Figure } from "./Avatar";
import { BODY_NAMES, type Character, COLOUR_NAMES, COLOURS, characterOf, nameOf } from "./characters";

const PHOTO_SIDE = 384;

export function AvatarPicker({ agent }: { agent: Faced }) {
  const current = characterOf(agent.agent, agent.avatar);
  const file = useRef<HTMLInputElement>(null);
  const photo = useAction(async (picked: File | null) =>
    call("set_photo", { agent: agent.agent, data: picked && (await squareOf(picked)) }),
  );
  const pick = (change: Partial<Character>) =>
    attempt(async () => {
      await call("configure_agent", { agent: agent.agent, avatar: nameOf({ ...current, ...change }) });
      if (agent.photo) await photo.run(null);
    });
  return (
    <div className="avatar-picker">
      <fieldset aria-label="Character">
        {BODY_NAMES.map((body) => (
          <button
            key={body}
            type="button"
            aria-label={body}
            aria-pressed={!agent.photo && body === current.body}
            onClick={() => pick({ body })}
          >
            <Figure body={body} colour={current.colour} size={40} />
          </button>
        ))}
      </fieldset>
      <fieldset className="avatar-colours" aria-label="Colour">
        {COLOUR_NAMES.map((colour) => (
          <button
            key={colour}
            type="button"
            aria-label={colour}
            aria-pressed={!agent.photo && colour === current.colour}
            onClick={() => pick({ colour })}
          >
            <span style={{ background: COLOURS[colour] }} />
          </button>
        ))}
      </fieldset>
      <Button icon={ImageUp} busy={photo.busy} onClick={() => file.current?.click()}>
        Upload a photo
      </Button>
      {agent.photo && (
        <Button variant="ghost" onClick={() => photo.run(null)}>
          Remove photo
        </Button>
      )}
      <input
        ref={file}
        hidden
        type="file"
        accept="image/*"
        onChange={({ target }) => {
          if (target.files?.[0]) photo.run(target.files[0]);
          target.value = "";
        }}
      />
      <Refusal error={photo.error} />
    </div>
  );
}

/** The middle of a picture as a small PNG in base64, so that a phone's photo uploads at once. */
async function squareOf(file: File): Promise<string> {
  const image = await createImageBitmap(file).catch(() => {
    const message = `${file.name} isn't a picture that this browser can read.`;
    throw new Refused({ code: "invalid_input", message, next: "Choose a PNG, JPEG or WebP file." });
  });
  const side = Math.min(image.width, image.height);
  const canvas = Object.assign(document.createElement("canvas"), { width: PHOTO_SIDE, height: PHOTO_SIDE });
  const [left, top] = [(image.width - side) / 2, (image.height - side) / 2];
  canvas.getContext("2d")?.drawImage(image, left, top, side, side, 0, 0, PHOTO_SIDE, PHOTO_SIDE);
  return canvas.toDataURL("image/png").replace(/^.*,/, "");
}
