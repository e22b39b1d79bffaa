package dev.kindred.spring.internal.repository;

import dev.kindred.Key;
import dev.kindred.MappingProfile;
import dev.kindred.Revision;
import org.springframework.data.core.TypeInformation;
import org.springframework.data.mapping.Association;
import org.springframework.data.mapping.PersistentEntity;
import org.springframework.data.mapping.context.AbstractMappingContext;
import org.springframework.data.mapping.model.AnnotationBasedPersistentProperty;
import org.springframework.data.mapping.model.BasicPersistentEntity;
import org.springframework.data.mapping.model.Property;
import org.springframework.data.mapping.model.SimpleTypeHolder;

/** Spring Data's picture of the mapped classes, for ids, versions, auditing and projections. */
public final class Metamodel
    extends AbstractMappingContext<BasicPersistentEntity<?, Metamodel.Member>, Metamodel.Member> {
  private final MappingProfile profile;

  /** One field of a class. */
  public static final class Member extends AnnotationBasedPersistentProperty<Member> {
    private final boolean id;

    private Member(
        Property property,
        PersistentEntity<?, Member> owner,
        SimpleTypeHolder simple,
        MappingProfile profile) {
      super(property, owner, simple);
      this.id = property.getField().map(profile::role).orElse(null) == MappingProfile.Role.ID;
    }

    @Override
    public boolean isIdProperty() {
      return id;
    }

    @Override
    public boolean isVersionProperty() {
      return super.isVersionProperty() || isAnnotationPresent(Revision.class);
    }

    @Override
    protected Association<Member> createAssociation() {
      return new Association<>(this, null);
    }
  }

  public Metamodel(MappingProfile profile) {
    this.profile = profile;
    setSimpleTypeHolder(
        new SimpleTypeHolder() {
          /** Spring Data need not look inside what Kindred stores as a value. */
          @Override
          public boolean isSimpleType(Class<?> type) {
            return super.isSimpleType(type)
                || type.getName().startsWith("java.")
                || type.getPackageName().equals(Key.class.getPackageName())
                || profile.converter(type).isPresent();
          }
        });
  }

  MappingProfile profile() {
    return profile;
  }

  @Override
  protected <T> BasicPersistentEntity<?, Member> createPersistentEntity(TypeInformation<T> type) {
    return new BasicPersistentEntity<>(type);
  }

  @Override
  protected Member createPersistentProperty(
      Property property, BasicPersistentEntity<?, Member> owner, SimpleTypeHolder simple) {
    return new Member(property, owner, simple, profile);
  }
}
