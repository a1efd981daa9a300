import { authorization, type Credentials, fromBase64, refusal, request, requestJson } from "../api.ts";
import type { Body } from "./gait.ts";

/** One VRM file that the server keeps. */
export interface Upload {
  id: string;
  version: string;
  bytes: number;
}

const NONCE_BYTES = 12;

/** The server's VRM files, as one player reaches them. */
export class Wardrobe {
  constructor(private readonly credentials: Credentials) {}

  /** Returns the player's own uploads, newest first. */
  list(): Promise<{ avatars: Upload[]; max_bytes: number }> {
    return requestJson("avatars", this.credentials);
  }

  async delete(id: string): Promise<void> {
    await request(`avatars/${id}`, this.credentials, { method: "DELETE" });
  }

  /** Uploads a file, reporting the share of it that has gone out. fetch can't tell that, so this doesn't use it. */
  async upload(file: File, onProgress: (share: number) => void): Promise<Upload> {
    // A browser that is refused in mid-upload reports a broken connection, not the reason.
    const { max_bytes: limit } = await this.list();
    if (limit === 0) throw new Error("This server takes no avatar uploads.");
    if (file.size > limit) throw new Error(`The file is larger than the limit of ${limit / 2 ** 20} MiB.`);

    const post = new XMLHttpRequest();
    post.open("POST", "v1/avatars");
    post.setRequestHeader("Authorization", authorization(this.credentials));
    post.responseType = "json";
    post.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    await new Promise((resolve) => {
      post.onloadend = resolve;
      post.send(file);
    });
    if (post.status === 0) throw new Error("The upload broke off. Try again.");
    if (post.status !== 201) throw refusal(post.status, post.response);
    return post.response as Upload;
  }

  /** Downloads, decrypts and loads the file that a player wears. */
  async load(wearer: string, id: string, signal: AbortSignal): Promise<Body> {
    if (!isSecureContext) throw new Error("Browsers decrypt only on HTTPS or localhost.");
    if (!/^\w+$/.test(id)) throw new Error("That is not an upload's id.");
    const { key, player } = await requestJson<{ key: string; player: string }>(`avatars/${id}/key`, this.credentials, { signal });
    if (player !== wearer) throw new Error("It belongs to somebody else.");

    const [response, secret, { parseVrm }] = await Promise.all([
      request(`avatars/${id}`, this.credentials, { signal }),
      crypto.subtle.importKey("raw", fromBase64(key), "AES-GCM", false, ["decrypt"]),
      import("./vrm.ts"),
    ]);
    const sealed = new Uint8Array(await response.arrayBuffer());
    const file = await crypto.subtle.decrypt({ name: "AES-GCM", iv: sealed.subarray(0, NONCE_BYTES) }, secret, sealed.subarray(NONCE_BYTES));
    signal.throwIfAborted();
    return parseVrm(file);
  }
}
