package org.rowmill.hop;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Properties;
import org.apache.hop.core.exception.HopException;

/** Loads Rowmill from the folder {@code native} beside the plugin's jar. */
final class NativeLibrary {
  private static final String JNI_LIBRARY = "native/librowmill-hop.so";

  private static boolean isLoaded;

  private NativeLibrary() {}

  /** The folder that has the plugin's jar. */
  static Path folder() {
    try {
      return Path.of(
              NativeLibrary.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .getParent();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A failure is not remembered, so installing what is missing needs no restart. */
  static synchronized void load() throws HopException {
    if (isLoaded) {
      return;
    }
    Properties build = describeBuild();
    for (String name : build.stringPropertyNames()) {
      if (name.startsWith("native/")) {
        check(folder().resolve(name), build.getProperty(name));
      }
    }
    try {
      System.load(folder().resolve(JNI_LIBRARY).toString());
    } catch (LinkageError e) {
      throw unfit(Messages.of(e));
    }
    isLoaded = true;
  }

  /** The error for a library that is there and whole, but that this machine cannot load. */
  static HopException unfit(String reason) {
    Properties build = describeBuild();
    return new HopException(
        Messages.get(
            "Library.Unfit", reason, build.getProperty("machine"), build.getProperty("packages")));
  }

  /** Loading a library that is cut short, or is from another build, could end the JVM. */
  private static void check(Path file, String sha256) throws HopException {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file));
      if (!HexFormat.of().formatHex(digest).equals(sha256)) {
        throw new HopException(Messages.get("Library.Changed", file));
      }
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new HopException(Messages.get("Library.Missing", file));
    }
  }

  /** The package's libraries with their digests, and what they need of the system. */
  private static Properties describeBuild() {
    Properties build = new Properties();
    try (InputStream stream = NativeLibrary.class.getResourceAsStream("build.properties")) {
      build.load(stream);
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    return build;
  }
}
