package io.amqmysql.upstream;

import java.beans.IntrospectionException;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Arrays;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.modifier.Visibility;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.implementation.FieldAccessor;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;
import org.apache.activemq.store.kahadb.KahaDBStore;

/**
 * Writes subclasses of {@link StandIn} under KahaDB's names. They keep KahaDB's settings and do
 * nothing with them. The rest of KahaDB's API is absent, so a test that calls it fails.
 */
final class StandInJar {
  private StandInJar() {}

  static void write(Path jar) throws IOException, IntrospectionException {
    standInFor(KahaDBStore.class).toJar(jar.toFile());
    standInFor(KahaDBPersistenceAdapter.class).inject(jar.toFile());
  }

  private static DynamicType standInFor(Class<?> real) throws IntrospectionException {
    DynamicType.Builder<?> type = new ByteBuddy().subclass(StandIn.class).name(real.getName());
    for (PropertyDescriptor setting : Introspector.getBeanInfo(real).getPropertyDescriptors()) {
      Method setter = setting.getWriteMethod();
      if (setter != null && !isInherited(setter)) {
        type = type.defineField(setting.getName(), setting.getPropertyType(), Visibility.PRIVATE);
        type = withAccessor(type, setter, setting);
        if (setting.getReadMethod() != null) {
          type = withAccessor(type, setting.getReadMethod(), setting);
        }
      }
    }
    return type.make();
  }

  private static boolean isInherited(Method setter) {
    return Arrays.stream(StandIn.class.getMethods())
        .anyMatch(method -> method.getName().equals(setter.getName()));
  }

  private static DynamicType.Builder<?> withAccessor(
      DynamicType.Builder<?> type, Method real, PropertyDescriptor setting) {
    return type.defineMethod(real.getName(), real.getReturnType(), Visibility.PUBLIC)
        .withParameters(real.getParameterTypes())
        .intercept(FieldAccessor.ofField(setting.getName()));
  }
}
