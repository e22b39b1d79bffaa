package dev.kindred.spring;

import dev.kindred.MappingProfile;
import java.lang.reflect.Field;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Transient;

/**
 * Kindred's annotations, and Spring Data's {@link Id} and {@link Transient}. To add converters,
 * define a bean such as {@code new SpringMapping().withConverter(...)}.
 */
public class SpringMapping extends MappingProfile {
  @Override
  public Role role(Field field) {
    if (AnnotatedElementUtils.hasAnnotation(field, Id.class)) {
      return Role.ID;
    }
    return AnnotatedElementUtils.hasAnnotation(field, Transient.class)
        ? Role.NOT_STORED
        : super.role(field);
  }
}
