package dev.kindred.languages

import dev.kindred.Entity
import dev.kindred.FieldMismatchException
import dev.kindred.Getter
import dev.kindred.Id
import dev.kindred.Index
import dev.kindred.Key
import dev.kindred.Mapper
import dev.kindred.MappingException
import dev.kindred.Patch
import dev.kindred.Revision
import dev.kindred.Schema
import dev.kindred.Store
import dev.kindred.TransactionOptions
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test

@JvmInline value class Email(val text: String)

data class Address(val city: String, val floor: Int = 1)

sealed interface State

data object Open : State

data class Closed(val reason: String) : State

data class Issue(
  @Id val id: Long? = null,
  val title: String,
  val queue: String = "inbox",
  val slug: String = title.lowercase(),
  val owner: String? = "nobody",
  val isUrgent: Boolean = true,
  val tags: List<String>,
  val address: Address? = null,
  val state: State = Open,
  @Revision val revision: String? = null,
) {
  var note: String = "none"
  val shouted by lazy { title.uppercase() }

  constructor(title: String) : this(null, title, tags = listOf())
}

data class Contact(@Id val id: Long, val email: Email, val name: String = "anonymous")

/** Runs without kotlin-reflect. */
class KotlinTest {
  private val mapper = Mapper.of(Issue::class.java)

  private fun stored() = Entity.builder(Key.of("Issue", 1))

  @Test
  fun aDataClassIsSavedAndQueriedByItsProperties() {
    val city = Getter.path<Issue, Address, String>(Issue::address, Address::city)
    val schema =
      Schema.of(
        Index.on(Issue::class.java).equalTo(Issue::queue, Issue::isUrgent).desc(Issue::title),
        Index.on(Issue::class.java).equalTo(city),
      )
    Store.open("mem:", schema).use { store ->
      val issues = store.repository(Issue::class.java)
      val first = issues.save(Issue("A").copy(address = Address("Oslo"), state = Closed("done")))
      val second = issues.save(Issue("B"))

      val urgent = issues.query().eq(Issue::queue, "inbox").eq(Issue::isUrgent, true)
      assertThat(issues.list(urgent.orderByDesc(Issue::title))).containsExactly(second, first)
      assertThat(issues.list(issues.query().eq(city, "Oslo"))).containsExactly(first)
      assertThat(issues.findById(second.id!!).get().state).isSameAs(Open)
      assertThat(issues.patch(Patch.of(issues.key(second.id)).set(Issue::owner, null))).isTrue()
      assertThatThrownBy { issues.patch(Patch.of(issues.key(second.id)).remove(Issue::title)) }
        .isInstanceOf(FieldMismatchException::class.java)
      assertThatThrownBy { issues.query().eq({ issue: Issue -> issue.title }, "A") }
        .isInstanceOf(MappingException::class.java)
    }
  }

  @Test
  fun absentPropertiesGetKotlinsDefaults() {
    val issue = mapper.fromEntity(stored().set("title", "Loud").build())

    assertThat(issue.copy(revision = null)).isEqualTo(Issue("Loud").copy(id = 1))
    assertThat(listOf(issue.slug, issue.note, issue.shouted)).containsExactly("loud", "none", "LOUD")
  }

  @Test
  fun aStoredNullReachesOnlyANullableProperty() {
    val nulls = stored().set("title", "t")
    listOf("queue", "owner", "tags", "note").forEach { nulls.set(it, null) }
    val issue = mapper.fromEntity(nulls.build())

    assertThat(listOf(issue.queue, issue.owner, issue.tags, issue.note))
      .containsExactly("inbox", null, listOf<String>(), "none")
    for (untitled in listOf(stored(), stored().set("title", null))) {
      assertThatThrownBy { mapper.fromEntity(untitled.build()) }
        .isInstanceOf(FieldMismatchException::class.java)
        .hasMessageContaining("title")
    }
  }

  @Test
  fun aValueClassIsStoredAsWhatItWraps() {
    val entity = Entity.builder(Key.of("Contact", 1)).set("email", "a@example.com").build()

    assertThat(Mapper.of(Contact::class.java).fromEntity(entity))
      .isEqualTo(Contact(1, Email("a@example.com")))
  }

  @Test
  fun anIdempotentTransactionReturnsADataClass() {
    val once = TransactionOptions.defaults().idempotencyKey("k")
    Store.open("mem:", Schema.of()).use { store ->
      store.transactAndGet(once) { Address("Oslo", 3) }

      assertThat(store.transactAndGet(once) { Address("Rome") }).isEqualTo(Address("Oslo", 3))
    }
  }
}
