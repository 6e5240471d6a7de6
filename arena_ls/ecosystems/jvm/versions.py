"""Where JDKs are installed."""

from arena_ls.ecosystems.versions import Installs, Versions, managed

VERSIONS = Versions(
    key="java",
    title="Java",
    examples=("8", "11", "17", "21"),
    names="javac",
    probe=("-version",),
    prints=r"(?m)^javac (?:1\.)?(\d+(?:\.\d+)*)",
    installs=(
        Installs("JAVA_HOME", ".jdk", "bin/.."),
        Installs("SDKMAN_DIR", ".sdkman", "candidates/java/*"),
        Installs("", "/usr/lib/jvm", "*"),
        Installs("", "/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
        Installs("", "Library/Java/JavaVirtualMachines", "*/Contents/Home"),
        Installs("", ".jdks", "*"),
        *managed("java", "java"),
    ),
    advice="`mise install java@temurin-{0}` or your system's package of JDK {0}",
    companions="java jar javadoc javap keytool",
    home_variable="JAVA_HOME",
    conda_packages=("openjdk={}",),
    # Java ignores SSL_CERT_FILE, so a fetched JDK would not trust a company's own authority.
    system_files=(
        ("**/security/cacerts", "/etc/ssl/certs/java/cacerts"),
        ("**/security/cacerts", "/etc/pki/java/cacerts"),
    ),
)
