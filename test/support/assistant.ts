import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

/** Options for `connect`: an assistant that agrees to every question, and keeps all that it is asked and told. */
export function agreeable(era = 'legacy') {
  const [asked, notices] = [[], []];
  return {
    era,
    asked,
    capabilities: { elicitation: { form: {} } },
    heard: (method) =>
      notices.filter((notice) => notice.method === `notifications/${method}`).map(({ params }) => params),
    prepare(client) {
      client.setRequestHandler(era === 'modern' ? 'elicitation/create' : ElicitRequestSchema, ({ params }) => {
        asked.push(params.message);
        return { action: 'accept', content: { reply: `yes to ${params.message}` } };
      });
      client.fallbackNotificationHandler = async (notice) => notices.push(notice);
    },
  };
}
