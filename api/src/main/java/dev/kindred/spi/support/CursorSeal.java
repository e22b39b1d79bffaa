package dev.kindred.spi.support;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kindred.StoreException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts and authenticates cursors under one secret. Thread-safe.
 *
 * <p>This is the SIV construction: the first 16 bytes of the content's HMAC-SHA256 are both its tag
 * and the counter with which AES-256 encrypts it. So equal cursors stay equal, and there is no
 * nonce that a busy or cloned process could repeat.
 */
public final class CursorSeal {
  /**
   * The kind of the reserved namespace that holds the secrets. They may be copied, and never
   * deleted.
   */
  public static final String KIND = "CursorSecret";

  private static final String HMAC = "HmacSHA256";
  private static final int BLOCK = 16;

  // Idle ones. Neither is thread-safe, and both take longer to make than to use.
  private final Queue<Mac> macs = new ConcurrentLinkedQueue<>();
  private final Queue<Cipher> ciphers = new ConcurrentLinkedQueue<>();

  private final long id;
  private final SecretKeySpec tagKey;
  private final SecretKeySpec cipherKey;

  public CursorSeal(byte[] secret) {
    Mac root = mac(new SecretKeySpec(secret, HMAC));
    this.id = ByteBuffer.wrap(root.doFinal("id".getBytes(US_ASCII))).getLong();
    this.tagKey = new SecretKeySpec(root.doFinal("tag".getBytes(US_ASCII)), HMAC);
    this.cipherKey = new SecretKeySpec(root.doFinal("cipher".getBytes(US_ASCII)), "AES");
  }

  /** Names the secret, and tells nothing about it. */
  public long id() {
    return id;
  }

  /** The tag, and then the content, padded to whole blocks to blur its length and encrypted. */
  byte[] seal(byte[] content) {
    byte[] padded = Arrays.copyOf(content, (content.length / BLOCK + 1) * BLOCK);
    padded[padded.length - 1] = (byte) (padded.length - content.length);
    byte[] tag = tag(padded);
    return ByteBuffer.allocate(BLOCK + padded.length).put(tag).put(crypt(tag, padded)).array();
  }

  /** The content; null unless this secret sealed these very bytes. */
  byte @Nullable [] open(byte[] sealed) {
    if (sealed.length < 2 * BLOCK) {
      return null;
    }
    byte[] tag = Arrays.copyOf(sealed, BLOCK);
    byte[] padded = crypt(tag, Arrays.copyOfRange(sealed, BLOCK, sealed.length));
    return MessageDigest.isEqual(tag, tag(padded))
        ? Arrays.copyOf(padded, padded.length - padded[padded.length - 1])
        : null;
  }

  private byte[] tag(byte[] padded) {
    Mac mac = macs.poll();
    mac = mac != null ? mac : mac(tagKey);
    byte[] tag = Arrays.copyOf(mac.doFinal(padded), BLOCK);
    macs.add(mac);
    return tag;
  }

  private byte[] crypt(byte[] tag, byte[] bytes) {
    try {
      Cipher cipher = ciphers.poll();
      cipher = cipher != null ? cipher : Cipher.getInstance("AES/CTR/NoPadding");
      cipher.init(Cipher.ENCRYPT_MODE, cipherKey, new IvParameterSpec(tag));
      byte[] result = cipher.doFinal(bytes);
      ciphers.add(cipher);
      return result;
    } catch (GeneralSecurityException e) {
      throw new StoreException("This JVM lacks AES, with which cursors are sealed", e);
    }
  }

  private static Mac mac(SecretKeySpec key) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new StoreException("This JVM lacks HMAC-SHA256, with which cursors are sealed", e);
    }
  }
}
