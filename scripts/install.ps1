# Installs the latest kmp-test for Windows, after checking its checksum.
param([string] $Folder = (Join-Path $HOME '.local/bin'))
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

[string] $releases = if ($env:KMP_TEST_RELEASES_URL) { $env:KMP_TEST_RELEASES_URL } else { 'https://github.com/kmp-test-action/kmp-test-action/releases' }
[string] $arch = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'arm64' } else { 'amd64' }
[string] $work = (New-Item -ItemType Directory -Path (Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid()))).FullName
try {
    Invoke-WebRequest -UseBasicParsing "$releases/latest/download/checksums.txt" -OutFile "$work/all"
    if ((Get-Content -Raw "$work/all") -notmatch "([0-9a-f]{64}) +(kmp-test_([\w.-]+)_windows_$arch\.tar\.gz)") {
        throw "kmp-test was not installed: the latest release has nothing for windows_$arch."
    }
    [string] $checksum, [string] $archive, [string] $version = $Matches[1], $Matches[2], $Matches[3]
    Invoke-WebRequest -UseBasicParsing "$releases/download/v$version/$archive" -OutFile "$work/archive"
    if ((Get-FileHash "$work/archive" -Algorithm SHA256).Hash -ne $checksum) {
        throw "kmp-test was not installed: the download does not have the release's checksum."
    }
    tar -xzf "$work/archive" -C $work kmp-test.exe
    New-Item -ItemType Directory -Force -Path $Folder | Out-Null
    Move-Item -Force "$work/kmp-test.exe" (Join-Path $Folder 'kmp-test.exe')
    "Installed kmp-test $version in $Folder. Add that folder to your PATH. To uninstall it, delete kmp-test.exe."
} finally {
    Remove-Item -Recurse -Force $work
}
