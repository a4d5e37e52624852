package tenace.junit;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.util.ReflectionUtils;

/**
 * Points the {@code ibm.mq} properties of a Spring test at the {@link Tenace} in a static field of
 * its class. Spring finds this by itself.
 */
public final class SpringProperties implements ContextCustomizerFactory {
  // Each customizer equals only itself, so no test class is given the context of another, whose
  // queue manager has gone.
  @Override
  public ContextCustomizer createContextCustomizer(
      Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
    List<Tenace> found = new ArrayList<>();
    for (Class<?> type = testClass; type != null; type = type.getEnclosingClass()) {
      ReflectionUtils.doWithFields(
          type,
          field -> {
            ReflectionUtils.makeAccessible(field);
            found.add((Tenace) field.get(null));
          },
          SpringProperties::holdsQueueManager);
    }
    // With several, the test must say which is meant, in a @DynamicPropertySource.
    if (found.size() != 1) {
      return null;
    }
    Tenace tenace = found.get(0);
    return (context, configuration) ->
        context
            .getEnvironment()
            .getPropertySources()
            .addFirst(new MapPropertySource("tenace", properties(tenace)));
  }

  private static boolean holdsQueueManager(Field field) {
    return field.getType() == Tenace.class
        && Modifier.isStatic(field.getModifiers())
        && field.isAnnotationPresent(RegisterExtension.class);
  }

  private static Map<String, Object> properties(Tenace tenace) {
    return Map.of(
        "ibm.mq.queueManager", tenace.name(),
        "ibm.mq.connName", tenace.connName(),
        "ibm.mq.channel", tenace.channel(),
        "ibm.mq.user", tenace.environment().get("IBM_MQ_USER"),
        "ibm.mq.password", tenace.password());
  }
}
