import { fromDebian, onPath } from '../../scripts/installers.mjs';

function find() {
  const [server, installer] = [onPath('mariadbd'), onPath('mariadb-install-db')];
  return server && installer && { server, installer };
}

/** The core packages have the programs, and start no service. */
export default () => fromDebian(['mariadb-server-core', 'mariadb-client-core'], find);
