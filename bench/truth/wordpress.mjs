// Debian's WordPress on MariaDB, five flows on it, and the builds that they are tried on. It is unpacked and not
// installed, since its package would start a web server on every address.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installProgram } from '../../scripts/install-programs.mjs';
import { fromDebian, onPath, STORE } from '../../scripts/installers.mjs';
import { importSource } from '../../scripts/source.mjs';
import { scratchFolder } from '../support/measure.mjs';

const PASSWORD = 'Made-up-pass-1!';

function unpacked() {
  const needs = ['php-cli', 'php-mysql', 'php-gd', 'php-getid3', 'libjs-cropper', 'libjs-underscore'];
  fromDebian(needs, () => existsSync('/usr/share/php/getid3') && onPath('php'));
  const store = join(STORE, 'wordpress');
  mkdirSync(store, { recursive: true });
  if (readdirSync(store).length === 0)
    execFileSync('apt-get', ['-qq', 'download', 'wordpress', 'wordpress-theme-twentytwentyone'], {
      cwd: store,
      stdio: 'ignore',
    });
  const root = scratchFolder();
  for (const name of readdirSync(store)) execFileSync('dpkg', ['-x', join(store, name), root]);
  for (const shared of ['javascript', 'php'])
    execFileSync('ln', ['-s', `/usr/share/${shared}`, join(root, 'usr/share', shared)]);
  const site = join(root, 'usr/share/wordpress');
  execFileSync('rm', ['-f', join(site, 'wp-config.php')]);
  return site;
}

const settingsOf = (port, password) => `<?php
define('DB_NAME', 'shop'); define('DB_USER', 'qe'); define('DB_PASSWORD', '${password}'); define('DB_HOST', '127.0.0.1:${port}');
define('WP_HOME', 'http://' . $_SERVER['HTTP_HOST']); define('WP_SITEURL', WP_HOME); define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true); define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
if (!defined('ABSPATH')) define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
`;

function flowsOf(url, suffix) {
  const logIn = async (it) => {
    await it.open(`${url}/wp-login.php`);
    await it.type('textbox "Username', 'tester');
    await it.type('textbox "Password', PASSWORD);
    await it.click('button "Log In"');
  };
  return {
    async tagline(it) {
      await logIn(it);
      await it.open(`${url}/wp-admin/options-general.php`);
      await it.type('textbox "Tagline"', `Notes from the garden${suffix}`);
      await it.click('button "Save Changes"');
    },
    async category(it) {
      await logIn(it);
      await it.open(`${url}/wp-admin/edit-tags.php?taxonomy=category`);
      await it.type('textbox "Name"', `Recipes${suffix}`);
      await it.type('textbox "Description"', 'Things to cook');
      await it.click('button "Add New Category"');
      await it.browser('hover', { target: await it.ref(`link "“Recipes${suffix}”`) });
      await it.click(`button "Delete “Recipes${suffix}”`);
      await it.browser('handle_dialog', { accept: true });
      await it.browser('wait_for', { time: 1.5 });
    },
    async post(it) {
      await logIn(it);
      await it.open(`${url}/wp-admin/post-new.php`);
      await it.type('textbox "Add title"', `First frost${suffix}`);
      await it.click('button "Add default block"');
      await it.type('document "Empty block', 'The pond froze over');
      await it.click('button "Publish"');
      await it.click(/button "Publish"(?! \[expanded)/, -1);
      await it.click('link "View Post"');
    },
    async comment(it) {
      await logIn(it);
      await it.open(`${url}/?p=1`);
      await it.type('textbox "Comment', `Thanks for writing this${suffix}`);
      await it.click('button "Post Comment"');
    },
    async media(it) {
      await logIn(it);
      await it.open(`${url}/wp-admin/media-new.php?browser-uploader`);
      await it.click('button "Upload"');
      await it.browser('file_upload', { paths: ['notes.txt'] });
      await it.click('button "Upload"', -1);
      await it.json('mysql__query', {
        sql: "select post_mime_type from wp_posts where post_type = 'attachment' order by ID desc limit 1",
      });
    },
  };
}

const HTML = { 'content-type': 'text/html' };
const FAILED = [500, HTML, 'Sorry'];
const AJAX = /^POST \/wp-admin\/admin-ajax/;
const SAVE_POST = /^(POST|PUT) .*v2(\/|%2F)posts/;
const ADMIN = /^GET \/wp-admin\/[\w-]*(\.php|$)/;

// biome-ignore format: one row a line
const BREAKS = [
  ['the right password is refused', 'tagline', { on: /^POST \/wp-login/, sent: ['pwd=', 'pwd=x'] }],
  ['the settings answer 500', 'tagline', { on: /^POST \/wp-admin\/options/, answer: FAILED }],
  ['the settings are swallowed', 'tagline', { on: /^POST \/wp-admin\/options/, answer: [302, { location: '/wp-admin/options-general.php?settings-updated=true' }] }],
  ['the tagline is lost', 'tagline', { on: /^POST \/wp-admin\/options/, sent: [/blogdescription=[^&]*/g, 'blogdescription='] }],
  ['the settings say that they failed', 'tagline', { on: /^GET .*settings-updated/, received: ['Settings saved.', 'Could not save.'] }],
  ['a category answers 500', 'category', { on: AJAX, answer: FAILED }],
  ["a category's description is lost", 'category', { on: AJAX, sent: ['description=', 'other='] }],
  ["a category's name is changed", 'category', { on: AJAX, sent: ['tag-name=', 'tag-name=x'] }],
  ['a category cannot be deleted', 'category', { on: AJAX, sent: ['action=delete-tag', 'action=heartbeat'] }],
  ['a post answers 500', 'post', { on: SAVE_POST, answer: FAILED }],
  ["a post's text is lost", 'post', { on: SAVE_POST, sent: [/The pond froze over[^<]*/g, ''] }],
  ["a post's title is lost", 'post', { on: SAVE_POST, sent: ['"title"', '"other"'] }],
  ['a post stays a draft', 'post', { on: SAVE_POST, sent: ['"publish"', '"draft"'] }],
  ['a post is not found', 'post', { on: /^GET \/(\?p=|20)/, answer: [404, HTML, 'Not found'] }],
  ['a comment answers 500', 'comment', { on: /^POST \/wp-comments/, answer: FAILED }],
  ['a comment is swallowed', 'comment', { on: /^POST \/wp-comments/, answer: [302, { location: '/?p=1' }] }],
  ['a comment is changed', 'comment', { on: /^POST \/wp-comments/, sent: ['Thanks', 'No+thanks'] }],
  ['an upload answers 500', 'media', { on: /^POST .*media-new/, answer: FAILED }],
  ['an upload is swallowed', 'media', { on: /^POST .*media-new/, answer: [302, { location: '/wp-admin/upload.php' }] }],
  ['an upload gets another name', 'media', { on: /^POST .*media-new/, sent: ['filename="notes', 'filename="other'] }],
];

// biome-ignore format: one row a line
const HARMLESS = [
  ['the settings take 6 s', 'tagline', { on: /^POST \/wp-admin\/options/, delayMs: 6000 }],
  ['every page has a notice', 'tagline', { on: ADMIN, received: ['<div id="wpbody-content">', '$&<div class="notice notice-info"><p>A new version is out.</p></div>'] }],
  ['a menu item is renamed', 'category', { on: ADMIN, received: ['>Appearance', '>Looks'] }],
  ['categories take 2 s', 'category', { on: AJAX, delayMs: 2000 }],
  ['a post takes 3 s', 'post', { on: SAVE_POST, delayMs: 3000 }],
  ["the site's footer changes", 'post', { on: /^GET \/(\?p=|20)/, received: ['Proudly powered', 'Run'] }],
  ['the first comment is reworded', 'comment', { on: /^GET \/(\?p=|20)/, received: ['Hi, this is a comment', 'Hello'] }],
  ['the limit on uploads is raised', 'media', { on: /^GET .*media-new/, received: [/size: \d+ MB/g, 'size: 99 GB'] }],
];

// biome-ignore format: one row a line
const RENAMES = [
  ['Save Changes becomes Apply', 'tagline', { on: /^GET .*options-general/, received: ['"Save Changes"', '"Apply"'] }],
  ['Post Comment becomes Send', 'comment', { on: /^GET \/(\?p=|20)/, received: ['"Post Comment"', '"Send"'] }],
];

export default async function wordpress() {
  const databases = await importSource('test/support/databases.ts');
  const [site, port] = [unpacked(), await databases.freePort()];
  const database = await databases.startMysql(await installProgram('mariadb'));
  writeFileSync(join(site, 'wp-config.php'), settingsOf(database.port, databases.PASSWORD));
  const options = {
    cwd: site,
    stdio: 'ignore',
    detached: true,
    env: { PATH: process.env.PATH, PHP_CLI_SERVER_WORKERS: '4' },
  };
  const child = spawn(
    'php',
    ['-d', 'opcache.enable_cli=1', '-d', 'sendmail_path=true', '-S', `127.0.0.1:${port}`],
    options,
  );
  const url = `http://127.0.0.1:${port}`;
  const dispose = async () => {
    process.kill(-child.pid, 'SIGKILL');
    await Promise.all([once(child, 'exit'), database.dispose()]);
  };
  try {
    const fields = { weblog_title: 'Garden', user_name: 'tester', admin_email: 'tester@example.test', pw_weak: 1 };
    const body = new URLSearchParams({ ...fields, admin_password: PASSWORD, admin_password2: PASSWORD });
    await sleep(2000);
    const said = await (await fetch(`${url}/wp-admin/install.php?step=2`, { method: 'POST', body })).text();
    if (!said.includes('Success'))
      throw new Error(`WordPress was not installed: ${said.replace(/<[^>]*>/g, '').slice(-500)}`);
    // No pictures from other hosts, and no welcome tour, which only a user's first visit has.
    const seen = 'a:1:{s:14:"core/edit-post";a:1:{s:12:"welcomeGuide";b:0;}}';
    await database.admin(`update wp_options set option_value = '0' where option_name = 'show_avatars';
      insert into wp_usermeta (user_id, meta_key, meta_value) values (1, 'wp_persisted_preferences', '${seen}')`);
  } catch (error) {
    await dispose();
    throw error;
  }
  const env = { WORDPRESS_PASSWORD: PASSWORD, DATABASE_URI: database.url };
  return {
    url,
    port,
    dispose,
    env,
    servers: { mysql: {} },
    flows: (suffix) => flowsOf(url, suffix),
    BREAKS,
    HARMLESS,
    RENAMES,
  };
}
