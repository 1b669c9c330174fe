import { Download, FileText } from "lucide-react";
import type { Attachment } from "../../api/operations.gen";
import { Dialog, openDialog } from "../../kit";
import { useChat } from "../context";
import { size } from "../words";

/** A message's files, or a tool's images. A picture has a fixed height, so that loading it moves nothing. */
export function Attachments({ files }: { files: Attachment[] }) {
  const { chat } = useChat();
  if (!files.length) return null;
  return (
    <div className="attachments">
      {files.map((file, index) => {
        const [address, key] = [`/blob/${chat}/${file.blob}`, `${file.blob}${index}`];
        return file.mediaType.startsWith("image/") ? (
          <button key={key} type="button" className="thumbnail" onClick={() => enlarge(file.name, address)}>
            <img src={address} alt={file.name} />
          </button>
        ) : (
          <a key={key} className="file-chip" href={address} download={file.name}>
            <FileText />
            <span className="truncate">{file.name}</span>
            <small>{size(file.size)}</small>
          </a>
        );
      })}
    </div>
  );
}

function enlarge(name: string, address: string): void {
  const save = (
    <a className="button button-secondary" href={address} download={name}>
      <Download /> Download
    </a>
  );
  openDialog((close) => (
    <Dialog size="lg" title={name} footer={save} onClose={close}>
      <img className="enlarged" src={address} alt={name} />
    </Dialog>
  ));
}
