// What is known of the pictures on a screen, short of reading their pixels, to tell those that may show a secret.
import { headerValue } from '../../../browser/network/request.ts';
import { asObject, objectsIn } from '../../../core/objects.ts';
import { percentDecoded } from '../../../core/text.ts';
import type { TvRequest } from '../network/request.ts';
import { isMade } from '../page/addresses.ts';
import type { Writing } from '../page/api.ts';
import { contentOf } from '../protocol/pictures.ts';
import type { App } from './app.ts';

const LONGEST_SVG = 200_000;
const MOST_FILES = 50;
/** This much of its end tells a picture from any other. */
const ENDING = 200;

type Image = Writing['images'][number];

/** For one screenshot, so that nothing is asked of the engine twice. */
export class Images {
  private readonly known = new Map<string, Promise<{ text: string; isUnread: boolean }>>();
  private code: Promise<string[]> | undefined;

  constructor(private readonly app: App) {}

  /** Adds to each picture's address, and counts as `unread` those that the app may have drawn since it got a secret. */
  async complete(writing: Writing, hasSecret: boolean): Promise<Writing> {
    const images = await Promise.all(
      writing.images.map(async (image) => {
        const facts = this.known.get(image.key) ?? this.factsOf(image, hasSecret);
        this.known.set(image.key, facts);
        return { ...image, ...(await facts) };
      }),
    );
    const unread = images.filter(({ isUnread }) => isUnread).map(({ box }) => box);
    return { ...writing, images, unread: [...writing.unread, ...unread] };
  }

  private async factsOf({ text: url, key }: Image, hasSecret: boolean): Promise<{ text: string; isUnread: boolean }> {
    const { page, session } = this.app;
    const requests = session.collectors.network.after(0);
    // A canvas framework keeps the address as the app wrote it.
    const own = requests.findLast((one) => one.url === url || one.url.endsWith(url.replace(/^\.*\/*/, '/')));
    const download = own && isMade(url) ? downloadOf(own, requests) : undefined;
    const isSvg = /^data:image\/svg|^[^?]*\.svg($|[?#])/i.test(url) || /svg/.test(own?.response?.mimeType ?? '');
    const svg = isSvg ? String((await contentOf(page.connection, url, own)) ?? '').slice(0, LONGEST_SVG) : '';
    const asked = [isMade(url) ? '' : percentDecoded(url), percentDecoded(download?.url ?? ''), download?.postData];
    const isNew = hasSecret && isMade(url) && !download && !session.collectors.secrets.earlierImages?.has(key);
    return {
      text: [...asked, svg, svg.replace(/<[^<>]*>/g, '')].filter(Boolean).join('\n'),
      isUnread: isNew && !(await this.isInCode(isSvg ? url.slice(url.indexOf(',') + 1) : url.slice(-ENDING))),
    };
  }

  /** A bundler puts small pictures into the app's scripts and styles. */
  private async isInCode(piece: string): Promise<boolean> {
    const { connection } = this.app.page;
    const read = async (): Promise<string[]> => {
      const { resources } = asObject((await connection.attempt('Page.getResourceTree'))?.frameTree);
      const files = objectsIn(resources).filter(({ type }) => type === 'Script' || type === 'Stylesheet');
      const texts = files.slice(0, MOST_FILES).map(({ url }) => contentOf(connection, String(url)));
      return (await Promise.all(texts)).map((bytes) => String(bytes ?? ''));
    };
    this.code ??= read();
    return (await this.code).some((text) => text.includes(piece));
  }
}

/** Apps that need a login for their posters fetch them, and show each as a blob of the same length. */
function downloadOf(blob: TvRequest, requests: TvRequest[]): TvRequest | undefined {
  const lengthOf = ({ dataLength, response }: TvRequest): number =>
    dataLength || Number(headerValue(response?.headers ?? [], 'content-length'));
  const isFetched = ({ url, resourceType = '', response }: TvRequest): boolean =>
    !isMade(url) && /^(XHR|Fetch)$/.test(resourceType) && /^image\//.test(response?.mimeType ?? '');
  return requests.findLast((one) => isFetched(one) && lengthOf(one) === lengthOf(blob));
}
