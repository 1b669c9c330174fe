import { Refused } from "../api";

const LOST = {
  code: "unreachable",
  message: "The file didn't reach Lookout.",
  next: "Check that it is running and that the file is still there, then try again.",
};

/** Resolves to the upload's id. The browser reads the file as it sends it; `fetch` couldn't say how far it is. */
export function upload(
  file: File,
  signal: AbortSignal,
  onProgress: (percent: number) => void,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", "/agent-file");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(Math.floor((loaded / (total || 1)) * 100));
    request.onloadend = () => {
      const answer = request.response;
      if (answer?.upload) resolve(answer.upload);
      else reject(new Refused(answer?.error ?? LOST));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
