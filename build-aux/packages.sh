# shellcheck shell=bash disable=SC2034,SC2154
# What each job needs, and how to install it. The script that reads this sets $top.

build_packages=(
  build-essential autoconf automake autopoint libtool pkg-config gettext tzdata ca-certificates
  libglib2.0-dev libjson-glib-dev libicu-dev libcsv-dev libxml2-dev libcurl4-openssl-dev
  libavro-dev libdeflate-dev libsnappy-dev libzstd-dev libbz2-dev liblzma-dev librdkafka-dev
  libgtk-4-dev libadwaita-1-dev libxml2-utils libssh-dev libgmp-dev
)

# What the designer needs to run, beyond its libraries.
designer_packages=(adwaita-icon-theme librsvg2-common fonts-cantarell shared-mime-info)

test_packages=(
  "${designer_packages[@]}" xvfb xdotool libsqlite3-dev
  python3 python3-pytest python3-pytest-xdist python3-avro python3-snappy python3-zstandard
  python3-markdown-it locales openssl bash-completion man-db appstream desktop-file-utils
)

hop_packages=(openjdk-17-jdk-headless maven patchelf zip unzip python3-markdown-it)

integration_packages=(
  "${hop_packages[@]}" libgtk-3-0
  python3-venv python3-dev git debhelper fakeroot lintian curl openssh-client libwrap0
  postgresql mmdebstrap time
)

bench_packages=(python3 python3-dev python3-venv python3-snappy python3-zstandard time)

lint_packages=(
  openjdk-17-jdk-headless maven
  clang-format clang-tidy libclang-rt-14-dev shellcheck mypy git python3-dev python3-venv
)

fuzz_packages=(clang libclang-rt-14-dev)

need_packages() {
  local installed package missing=() as_root=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    [[ $installed$'\n' == *"installed $package"$'\n'* && $installed$'\n' != *"-installed $package"$'\n'* ]] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing the missing packages: ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}" >/dev/null </dev/null
}

# need_python_packages NAME REQUIREMENT...: installs them in build/venv-NAME.
need_python_packages() {
  local venv=$top/build/venv-$1
  shift
  [ "$(cat "$venv/requirements" 2>/dev/null)" != "$*" ] || return 0
  need_packages python3-venv
  /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install -q --disable-pip-version-check "$@" >&2
  echo "$*" >"$venv/requirements"
}

# need_jars FOLDER POM: copies the jars that a Maven project depends on.
need_jars() {
  mkdir -p "$1"
  (
    flock 9
    ! cmp -s "$2" "$1/pom.xml" || exit 0
    echo "Fetching the jars of ${2#"$top"/}; the first time takes a minute or two." >&2
    rm -f "$1"/*.jar
    mvn -q -B -f "$2" org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
      -DoutputDirectory="$1" >&2 </dev/null && cp "$2" "$1/pom.xml"
  ) 9>"$1/.lock"
}
