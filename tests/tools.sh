# shellcheck shell=bash
# Fetches the servers that Debian lacks into build-tools. Tests that need one skip without it.

fetch_from_conda_forge() {
    local name=$1 folder=$ROOT/build-tools/$1
    shift
    [[ ! -d $folder/bin ]] && command -v micromamba >/dev/null || return 0
    echo "Fetching $* from conda-forge into build-tools/$name"
    micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" >/dev/null
}

# The folder keeps a copy of the list that it was fetched from, and is replaced when that differs.
fetch_kafka() {
    local folder=$ROOT/build-tools/kafka list=$ROOT/tests/kafka/pom.xml
    ! cmp -s "$list" "$folder/pom.xml" && command -v mvn >/dev/null || return 0
    echo "Fetching Apache Kafka from Maven Central into build-tools/kafka"
    rm -rf "$folder.part"
    mvn -q -B -f "$list" dependency:copy-dependencies -DoutputDirectory="$folder.part" >/dev/null
    cp "$list" "$folder.part/pom.xml"
    rm -rf "$folder"
    mv "$folder.part" "$folder"
}

fetch_quick_tools() {
    fetch_from_conda_forge minio minio-server
}

fetch_slow_tools() {
    fetch_from_conda_forge mysql mysql-server=8.4
    fetch_from_conda_forge docker docker-compose
    fetch_from_conda_forge rabbitmq rabbitmq-server=4.2
    fetch_kafka
}
