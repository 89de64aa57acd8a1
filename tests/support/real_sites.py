"""A real WordPress and a real MediaWiki from Debian's packages, on loopback. They call nobody."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import requests

from scripts.free_ports import free_ports
from support.databases import PASSWORD
from support.programs import require
from support.small_site import ROBOTS

# As a web server does for pretty permalinks.
_ROUTER = """<?php
$path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
if (is_file(__DIR__ . $path)) return false;
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
unset($_SERVER['PATH_INFO']);
require __DIR__ . '/index.php';
"""
_WORDPRESS_SETTINGS = """<?php
define('DB_NAME', 'site'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:%s'); define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '%s'); define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true); define('WP_ACCESSIBLE_HOSTS', '127.0.0.1');
define('DISABLE_WP_CRON', true); define('WP_DEFAULT_THEME', 'twentytwentyone');
function wp_mail() { return true; }
$table_prefix = 'wp_';
@include __DIR__ . '/more-settings.php';
require_once ABSPATH . 'wp-settings.php';
"""
_WORDPRESS_HELPERS = """
function id_of($title) {
    global $wpdb;
    $query = "SELECT ID FROM wp_posts WHERE post_title = %s AND post_type != 'revision'";
    return (int) $wpdb->get_var($wpdb->prepare($query, $title));
}
function publish($title, $text, $more = []) {
    $post = ['post_title' => $title, 'post_content' => $text, 'post_status' => 'publish'];
    return wp_insert_post(wp_slash($more + $post));
}
function change($title, $fields) { wp_update_post(['ID' => id_of($title)] + $fields); }
"""


class _PhpSite:
    """It is served inside a `with`."""

    def __init__(self, folder):
        require("php")
        require(self.PACKAGE, find=os.path.isdir)
        self.folder, self._process, self._environment = Path(folder), None, dict(os.environ)
        (self._port,) = free_ports(1)
        self.url = f"http://127.0.0.1:{self._port}"
        self.root = self.folder / "www"

    def __enter__(self):
        self._install()
        (self.root / "robots.txt").write_text(ROBOTS)
        self.start()
        return self

    def __exit__(self, *exc_info):
        self.stop()

    def start(self):
        # PHP tells a changed file by its time in whole seconds. So it must not cache a file that
        # is new, or it would miss a second change of the settings within that second.
        caching = ["-d", "opcache.revalidate_freq=0", "-d", "opcache.file_update_protection=2"]
        address = f"127.0.0.1:{self._port}"
        command = ["php", "-S", address, *caching, "-t", self.root, *self._router()]
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, stderr=log, env=self._environment)
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
                return
            time.sleep(0.02)
        raise AssertionError((self.folder / "log").read_text())

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _router(self):
        return []

    def _php(self, *arguments, **more):
        command = ["php", *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=self._environment, **more
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


class WordPress(_PhpSite):
    PACKAGE = Path("/usr/share/wordpress")

    def __init__(self, folder, database):
        super().__init__(folder)
        self.database = database

    def run(self, code, before=""):
        """Run PHP as the administrator. What it returns comes back through JSON."""
        script = f"""<?php {before} require '{self.root}/wp-load.php';
            require_once ABSPATH . 'wp-admin/includes/admin.php'; {_WORDPRESS_HELPERS}
            if (!wp_installing()) wp_set_current_user(1);
            echo json_encode((function () {{ {code} }})());"""
        return json.loads(self._php(input=script))

    def export(self):
        path = self.folder / "export.xml"
        code = "require ABSPATH . 'wp-admin/includes/export.php'; ob_start(); export_wp();"
        path.write_text(self.run(f"{code} return ob_get_clean();"), encoding="utf-8")
        return path

    def _router(self):
        return [self.root / "router.php"]

    def _install(self):
        unneeded = shutil.ignore_patterns("*.js", "*.css", "*.png", "*.jpg", "akismet", ".htaccess")
        shutil.copytree(self.PACKAGE, self.root, ignore=unneeded, ignore_dangling_symlinks=True)
        theme = Path("wp-content/themes/twentytwentyone/style.css")
        shutil.copy(self.PACKAGE / theme, self.root / theme)
        (self.root / "router.php").write_text(_ROUTER)
        settings = _WORDPRESS_SETTINGS % (self.database.socket, self.url)
        (self.root / "wp-config.php").write_text(settings)
        self.run(
            f"""require ABSPATH . 'wp-admin/includes/upgrade.php';
            wp_install('Riverside', 'admin', 'admin@site.invalid', true, '', '{PASSWORD}');
            update_option('permalink_structure', '/%postname%/');
            foreach (['default_pingback_flag', 'ping_sites', 'rewrite_rules'] as $option)
                update_option($option, '');""",
            before="define('WP_INSTALLING', true);",
        )


class MediaWiki(_PhpSite):
    PACKAGE = Path("/usr/share/mediawiki")

    def __init__(self, folder):
        super().__init__(folder)
        self.settings = self.folder / "LocalSettings.php"
        self._session = None

    def script(self, name, *arguments, **more):
        return self._php(self.PACKAGE / "maintenance" / f"{name}.php", *arguments, **more)

    def php(self, code):
        start = "$services = MediaWiki\\MediaWikiServices::getInstance();"
        self.script("eval", input=" ".join(f"{start} {code} DeferredUpdates::doUpdates();".split()))

    def act(self, action, **parameters):
        """Call the API as the administrator."""
        if not self._session:
            self._session = requests.Session()
            token = self._call("query", meta="tokens", type="login")["query"]["tokens"]
            self._call("login", lgname="Admin", lgpassword=PASSWORD, lgtoken=token["logintoken"])
            self._token = self._call("query", meta="tokens")["query"]["tokens"]["csrftoken"]
        return self._call(action, token=self._token, **parameters)

    def edit(self, title, text):
        self.act("edit", title=title, text=text)

    def export(self):
        path = self.folder / "export.xml"
        path.write_text(self.script("dumpBackup", "--current", "--quiet"), encoding="utf-8")
        return path

    def _call(self, action, **parameters):
        data = {"action": action, "format": "json", **parameters}
        answer = self._session.post(f"{self.url}/api.php", data).json()
        assert "error" not in answer, answer
        return answer

    def _install(self):
        self.root.mkdir(parents=True)
        for part in self.PACKAGE.iterdir():
            (self.root / part.name).symlink_to(part)
        self._environment["MW_CONFIG_FILE"] = str(self.settings)
        places = [f"--dbpath={self.folder / 'data'}", f"--confpath={self.folder}"]
        site = [f"--server={self.url}", "--scriptpath=", "--skins=Vector", f"--pass={PASSWORD}"]
        self.script("install", "--dbtype=sqlite", *places, *site, "Riverside", "Admin")
        with self.settings.open("a") as settings:
            settings.write(
                f"""$wgPingback = $wgEnableEmail = $wgUseInstantCommons = false;
                $wgCacheDirectory = '{self.folder}/cache'; $wgUsePathInfo = true;
                $wgArticlePath = '/index.php/$1';\n"""
            )
