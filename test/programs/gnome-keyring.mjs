import { fromDebian, onPath } from '../../scripts/installers.mjs';

export default () => ({
  bus: fromDebian(['dbus-daemon'], () => onPath('dbus-daemon')),
  keyring: fromDebian(['gnome-keyring'], () => onPath('gnome-keyring-daemon')),
  secretTool: fromDebian(['libsecret-tools'], () => onPath('secret-tool')),
});
