package dev.kindred.spring.internal.repository;

import static java.util.Objects.requireNonNull;

import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.MappingProfile;
import dev.kindred.Schema;
import dev.kindred.spring.KindredRepository;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.data.core.PropertyReferenceException;
import org.springframework.data.repository.Repository;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.core.support.AbstractRepositoryMetadata;
import org.springframework.data.repository.query.parser.PartTree;

/**
 * Finds the indexes that the methods of the repositories need. The store opens with them, so they
 * are read from the definitions of the beans, before any repository exists.
 */
public final class DerivedIndexes {
  private DerivedIndexes() {}

  /** Those that the declared schema lacks, in a fixed order. */
  public static List<Index> of(ListableBeanFactory beans, MappingProfile profile, Schema declared) {
    List<Criteria> all = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(RepositoryBean.class, true, false)) {
      Class<?> type =
          requireNonNull(beans.getType(BeanFactoryUtils.transformedBeanName(name), false));
      RepositoryMetadata repository = AbstractRepositoryMetadata.getMetadata(type);
      Class<?> stored = repository.getDomainType();
      all.add(Criteria.ofAll(repository, profile));
      for (Method method : type.getMethods()) {
        if (Modifier.isAbstract(method.getModifiers())
            && !isInherent(method)
            && !isFragment(method, beans)) {
          try {
            all.add(new Criteria(stored, profile, new PartTree(method.getName(), stored), method));
          } catch (InvalidInputException
              | IllegalArgumentException
              | PropertyReferenceException ignored) {
            // If it is meant as a query, making the repository fails with this reason.
          }
        }
      }
    }
    return all.stream()
        .flatMap(criteria -> criteria.indexes(declared).stream())
        .sorted(Comparator.comparing(Index::toString))
        .toList();
  }

  private static boolean isInherent(Method method) {
    return method.getDeclaringClass().isAssignableFrom(KindredRepository.class);
  }

  /** Whether one of the application's own classes implements it. */
  private static boolean isFragment(Method method, ListableBeanFactory beans) {
    return !Repository.class.isAssignableFrom(method.getDeclaringClass())
        && Stream.of(beans.getBeanNamesForType(method.getDeclaringClass(), true, false))
            .map(name -> beans.getType(name, false))
            .anyMatch(type -> type != null && !type.isInterface());
  }
}
