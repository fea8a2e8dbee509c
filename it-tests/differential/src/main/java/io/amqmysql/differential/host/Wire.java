package io.amqmysql.differential.host;

import io.amqmysql.differential.story.Step;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.LinkedHashMap;

/** Carries orders to a host, and its answers back. Both have the form of a step. */
public final class Wire implements AutoCloseable {
  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;

  public Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  public void write(Step step) throws IOException {
    out.writeUTF(step.verb());
    out.writeInt(step.settings().size());
    for (var setting : step.settings().entrySet()) {
      out.writeUTF(setting.getKey());
      out.writeUTF(setting.getValue());
    }
    out.flush();
  }

  public Step read() throws IOException {
    String verb = in.readUTF();
    var settings = new LinkedHashMap<String, String>();
    for (int left = in.readInt(); left > 0; left--) {
      settings.put(in.readUTF(), in.readUTF());
    }
    return new Step(verb, settings);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
