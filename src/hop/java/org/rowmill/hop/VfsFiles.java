package org.rowmill.hop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.commons.vfs2.Capability;
import org.apache.commons.vfs2.FileObject;
import org.apache.commons.vfs2.FileType;
import org.apache.commons.vfs2.RandomAccessContent;
import org.apache.commons.vfs2.provider.UriParser;
import org.apache.commons.vfs2.util.RandomAccessMode;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.core.vfs.HopVfs;

/**
 * Reads the locations that are not local files through Hop's VFS, for {@code mill-hop-files.c}. The
 * work is done on a thread of its own, so that Stop does not wait for a server that is silent.
 */
final class VfsFiles {
  private static final int MAX_READ_BYTES = 1 << 20;

  /** A seek costs a new request, so a shorter gap is read and dropped. */
  private static final int MIN_SEEK_BYTES = 1 << 20;

  private static final int CLOSE_WAIT_MILLIS = 300;

  private final IVariables variables;
  private final Map<Integer, OpenFile> files = new ConcurrentHashMap<>();

  /** For the listed locations that VFS spells in another way. Only the worker uses it. */
  private final Map<String, String> escaped = new HashMap<>();

  private int lastId;
  private String error = "";

  private ExecutorService worker;
  private Future<?> running;
  private boolean isCancelled;

  private static final class OpenFile {
    private final FileObject file;
    private final long sizeBytes;
    private RandomAccessContent randomAccess;
    private InputStream stream;
    private long position;

    OpenFile(FileObject file) throws IOException {
      this.file = file;
      long size;
      // Another copy's look-up makes the shared object forget its size, and it then says 0. Copies
      // that disagreed on a size would divide the files in different ways.
      synchronized (file.getFileSystem()) {
        size = file.getContent().getSize();
      }
      // Some file systems say 0 where they do not know.
      this.sizeBytes = size == 0 && !isEmpty(file) ? -1 : size;
    }

    private static boolean isEmpty(FileObject file) throws IOException {
      try (InputStream stream = file.getContent().getInputStream()) {
        return stream.read() < 0;
      }
    }

    byte[] read(long offset, int maxBytes) throws IOException {
      if (offset - position >= MIN_SEEK_BYTES
          && file.getFileSystem().hasCapability(Capability.RANDOM_ACCESS_READ)) {
        close();
        randomAccess = file.getContent().getRandomAccessContent(RandomAccessMode.READ);
        randomAccess.seek(offset);
        stream = randomAccess.getInputStream();
        position = offset;
      } else if (stream == null) {
        stream = file.getContent().getInputStream();
      }
      stream.skipNBytes(offset - position);
      byte[] bytes = new byte[Math.min(maxBytes, MAX_READ_BYTES)];
      int count = stream.readNBytes(bytes, 0, bytes.length);
      position = offset + count;
      return count == bytes.length ? bytes : Arrays.copyOf(bytes, count);
    }

    /** Hop shares the file object among threads, so that is not ours to close. */
    void close() throws IOException {
      if (randomAccess != null) {
        randomAccess.close();
      } else if (stream != null) {
        stream.close();
      }
    }
  }

  VfsFiles(IVariables variables) {
    this.variables = variables;
  }

  /** The callback {@code list}, whose comment in C has the form of the answer. */
  byte[] list(byte[] location) {
    return call(
        () -> {
          FileObject file = resolve(location);
          synchronized (file.getFileSystem()) {
            return list(file, new String(location, UTF_8).replaceFirst("/?$", "/")).getBytes(UTF_8);
          }
        });
  }

  private String list(FileObject file, String folder) throws IOException {
    FileType type = file.getType();
    if (type != FileType.FOLDER) {
      return type == FileType.IMAGINARY ? "-" : "f";
    }
    StringBuilder answer = new StringBuilder("d");
    for (FileObject child : file.getChildren()) {
      answer.append(child.getType() == FileType.FOLDER ? 'd' : 'f');
      answer.append(unescape(folder, child.getName().getBaseName())).append('\0');
    }
    return answer.toString();
  }

  /** Returns the number by which the other callbacks know the file, or -1. */
  int open(byte[] location) {
    OpenFile file = call(() -> new OpenFile(resolve(location)));
    if (file == null) {
      return -1;
    }
    files.put(++lastId, file);
    return lastId;
  }

  long size(int id) {
    return files.get(id).sizeBytes;
  }

  byte[] read(int id, long offset, int maxBytes) {
    OpenFile file = files.get(id);
    return call(() -> file.read(offset, maxBytes));
  }

  /** Does not wait. Nothing was written, so a fault loses nothing. */
  void close(int id) {
    OpenFile file = files.remove(id);
    worker.submit(
        () -> {
          file.close();
          return null;
        });
  }

  /** Why the last callback gave null or -1. */
  byte[] error() {
    return error.getBytes(UTF_8);
  }

  synchronized void cancel() {
    isCancelled = true;
    if (running != null) {
      running.cancel(true);
    }
  }

  /** A thread that still waits for a server ends by itself, once that answers or times out. */
  void shutDown() {
    if (worker == null) {
      return;
    }
    worker.shutdown();
    try {
      worker.awaitTermination(CLOSE_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private FileObject resolve(byte[] bytes) throws HopException {
    String location = escape(new String(bytes, UTF_8));
    String scheme = location.substring(0, Math.max(location.indexOf(':'), 0));
    // Hop would take the location for a relative path.
    if (!HopVfs.getFileSystemManager(variables).hasProvider(scheme)) {
      throw new HopException(Messages.get("Vfs.UnknownScheme", scheme));
    }
    return HopVfs.getFileObject(location, variables);
  }

  /** The step takes a name as it stands, as for a key=value folder, where VFS escapes a %. */
  private String unescape(String folder, String name) throws IOException {
    String plain = UriParser.decode(name);
    if (!plain.equals(name)) {
      escaped.put(folder + plain, escape(folder) + name);
    }
    return plain;
  }

  private String escape(String location) {
    for (int end = location.length(); end > 0; end = location.lastIndexOf('/', end - 1)) {
      String start = escaped.get(location.substring(0, end));
      if (start != null) {
        return start + location.substring(end);
      }
    }
    return location;
  }

  /** Null for a fault. */
  private <T> T call(Callable<T> task) {
    try {
      return submit(task).get();
    } catch (ExecutionException e) {
      error = explain(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      error = Messages.get("Vfs.Stopped");
    } catch (CancellationException e) {
      error = Messages.get("Vfs.Stopped");
    }
    return null;
  }

  private synchronized <T> Future<T> submit(Callable<T> task) {
    if (isCancelled) {
      throw new CancellationException();
    }
    if (worker == null) {
      worker = Executors.newSingleThreadExecutor(VfsFiles::newThread);
    }
    Future<T> future = worker.submit(task);
    running = future;
    return future;
  }

  private static Thread newThread(Runnable runnable) {
    Thread thread = new Thread(runnable, "Avro Input VFS");
    thread.setDaemon(true);
    return thread;
  }

  /** The first cause says most. A URL in it loses its user, password and query. */
  private static String explain(Throwable fault) {
    Throwable cause = fault;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return Messages.of(cause)
        .replaceAll("://[^\\s\"]*@", "://")
        .replaceAll("(://[^\\s\"?]*)\\?[^\\s\"]*", "$1");
  }
}
