package io.amqmysql.upstream;

import java.util.function.UnaryOperator;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * What a test's bytecode says about its brokers' store. In doubt it says the default one: the run
 * then finds out.
 */
final class StoreClues extends MethodVisitor {
  private static final String BROKER = "org/apache/activemq/broker/BrokerService";

  /** It can set up any store, but only for a subclass that asks. */
  private static final String HELPER = "org/apache/activemq/TestSupport";

  private final UnaryOperator<String> resources;
  private String type = "";
  private String method = "";
  private boolean afterFalse;
  private int brokers;
  private int otherStores;
  private boolean defaultStore;
  private boolean embedsBroker;

  StoreClues(UnaryOperator<String> resources) {
    super(Opcodes.ASM9);
    this.resources = resources;
  }

  void read(byte[] code) {
    var reader = new ClassReader(code);
    type = reader.getClassName();
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            method = name;
            return StoreClues.this;
          }
        },
        ClassReader.SKIP_DEBUG);
  }

  boolean saysDefaultStore() {
    return !type.startsWith(HELPER) && (defaultStore || brokers > otherStores);
  }

  boolean saysOtherStore() {
    return otherStores > 0;
  }

  /** A vm: address starts a persistent broker, unless one is running already. */
  boolean embedsBroker() {
    return embedsBroker;
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode == Opcodes.IRETURN && method.equals("isPersistent")) {
      notePersistent(!afterFalse);
    }
    afterFalse = opcode == Opcodes.ICONST_0;
  }

  @Override
  public void visitVarInsn(int opcode, int variable) {
    afterFalse = false;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean onInterface) {
    if (owner.equals(BROKER) && name.equals("<init>")) {
      brokers++;
    } else if (owner.equals(BROKER) && name.equals("setPersistent")) {
      notePersistent(!afterFalse);
    } else if (owner.matches(".*/KahaDB(Store|PersistenceAdapter)")
        || name.equals("setDefaultPersistenceAdapter")
        || descriptor.contains("PersistenceAdapterChoice;)")) {
      defaultStore = true;
    } else if (owner.matches(".*/(JDBC|Memory|MultiKahaDB)PersistenceAdapter")
        && name.equals("<init>")) {
      otherStores++;
    }
    // What isPersistent returns is a clue of its own.
    afterFalse = name.equals("isPersistent");
  }

  @Override
  public void visitLdcInsn(Object constant) {
    noteText(constant.toString());
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... parts) {
    for (Object part : parts) {
      noteText(part.toString());
    }
  }

  private void noteText(String text) {
    if (text.contains("persistent=false")) {
      otherStores++;
    } else if (text.startsWith("broker:") || text.contains("persistent=")) {
      defaultStore = true;
    } else if (text.contains(".xml")) {
      String xml = resources.apply(text.replaceAll("^.*?(org/apache/.*\\.xml).*$", "$1"));
      notePersistent(xml.isEmpty() || !xml.contains("persistent=\"false\""));
    } else if (text.contains("vm:")) {
      embedsBroker = true;
    }
  }

  private void notePersistent(boolean persistent) {
    defaultStore |= persistent;
    otherStores += persistent ? 0 : 1;
  }
}
