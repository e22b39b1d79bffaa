package dev.kindred.spring.internal.worker;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A method of a bean that is marked as a handler. */
record HandlerMethod<A extends Annotation>(String bean, Class<?> type, Method method, A mark) {
  /** Finds the marked methods, without making any bean. */
  static <A extends Annotation> List<HandlerMethod<A>> findAll(
      ConfigurableListableBeanFactory beans, Class<A> annotation) {
    List<HandlerMethod<A>> found = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Object made =
          beans.isCurrentlyInCreation(name) || beans.isFactoryBean(name)
              ? null
              : beans.getSingleton(name);
      Class<?> type =
          made == null ? beans.getType(name, false) : AopProxyUtils.ultimateTargetClass(made);
      if (type != null
          && !type.getName().startsWith("org.springframework.")
          && !ScopedProxyUtils.isScopedTarget(name)) {
        Class<?> written = ClassUtils.getUserClass(type);
        marked(written, annotation)
            .forEach((method, mark) -> found.add(new HandlerMethod<>(name, written, method, mark)));
      }
    }
    return found;
  }

  private static <A extends Annotation> Map<Method, A> marked(Class<?> type, Class<A> annotation) {
    MethodIntrospector.MetadataLookup<A> marks =
        method -> AnnotatedElementUtils.findMergedAnnotation(method, annotation);
    try {
      return MethodIntrospector.selectMethods(type, marks);
    } catch (IllegalStateException | NoClassDefFoundError e) {
      // Some library's bean has a method that names a class of an absent, optional dependency.
      return Map.of();
    }
  }

  /** Refuses a method unless it has one parameter, of a type that passes the test. */
  Class<?> parameter(Predicate<Class<?>> allowed, String wanted) {
    Assert.state(
        method.getParameterCount() == 1
            && allowed.test(method.getParameterTypes()[0])
            && method.getReturnType() == void.class,
        () ->
            this
                + " is a @"
                + mark.annotationType().getSimpleName()
                + ", so it must return void, and take "
                + wanted
                + " and nothing else");
    return method.getParameterTypes()[0];
  }

  /** Calls the method through the bean's proxy, so that its other annotations take effect. */
  Consumer<Object> on(BeanFactory beans) {
    Object target = beans.getBean(bean);
    Method callable = AopUtils.selectInvocableMethod(method, target.getClass());
    ReflectionUtils.makeAccessible(callable);
    return argument -> {
      try {
        ReflectionUtils.invokeMethod(callable, target, argument);
      } catch (UndeclaredThrowableException e) {
        throw new IllegalStateException(e.getCause());
      }
    };
  }

  @Override
  public String toString() {
    return type.getSimpleName() + "." + method.getName();
  }
}
