<?php
/**
 * Plugin Name: seealso
 * Description: Shows related posts from a seealso server, and tells it of each save and deletion.
 * Version: 1.0.0
 * Requires at least: 5.6
 * Requires PHP: 7.4
 * License: MIT
 *
 * wp-config.php names the server with SEEALSO_URL and, if it has keys, SEEALSO_KEY.
 */

namespace SeeAlso;

if ( ! defined( 'ABSPATH' ) || ! defined( 'SEEALSO_URL' ) ) {
	return;
}

const ROUTES          = array( 'post' => 'posts', 'page' => 'pages' );
const FRESH_SECONDS   = 600;
const VISITOR_SECONDS = 0.3; // The longest that a page waits for its list.
const EDITOR_SECONDS  = 2;
const POSTS_A_BATCH   = 50;

add_filter( 'the_content', __NAMESPACE__ . '\append_list', 20 );
add_action( 'wp_after_insert_post', __NAMESPACE__ . '\note_save', 10, 4 );
add_action( 'deleted_post', __NAMESPACE__ . '\note_change', 10, 2 );
add_action( 'seealso_retry', __NAMESPACE__ . '\retry' );

/** The server's answer, or null. Once it is away, only a retry in the background asks it again. */
function call( string $method, array $request, float $seconds ): ?array {
	if ( get_transient( 'seealso_away' ) ) {
		return null;
	}
	$headers = array( 'Content-Type' => 'application/json' );
	if ( defined( 'SEEALSO_KEY' ) ) {
		$headers['Authorization'] = 'Bearer ' . SEEALSO_KEY;
	}
	// WordPress would give curl at least a second.
	$limit = fn( $curl ) => curl_setopt_array(
		$curl,
		array( CURLOPT_NOSIGNAL => true, CURLOPT_TIMEOUT_MS => (int) ( 1000 * $seconds ) )
	);
	add_action( 'http_api_curl', $limit );
	$response = wp_remote_post(
		rtrim( SEEALSO_URL, '/' ) . "/seealso.v1.$method",
		array(
			'headers'     => $headers,
			'body'        => wp_json_encode( (object) $request ),
			'timeout'     => $seconds,
			'redirection' => 0,
		)
	);
	remove_action( 'http_api_curl', $limit );
	$status = (int) wp_remote_retrieve_response_code( $response );
	$answer = json_decode( wp_remote_retrieve_body( $response ), true );
	if ( ! is_array( $answer ) || $status >= 500 || in_array( $status, array( 401, 409, 429 ), true ) ) {
		$cause = is_wp_error( $response ) ? $response->get_error_message() : "status $status";
		error_log( "seealso: no answer from the server: $cause" );
		set_transient( 'seealso_away', true, HOUR_IN_SECONDS );
		retry_later();
		return null;
	}
	if ( $status !== 200 && $status !== 404 ) {
		error_log( "seealso: $method was refused: " . ( $answer['message'] ?? $status ) );
	}
	return $answer;
}

function retry_later(): void {
	if ( ! wp_next_scheduled( 'seealso_retry' ) ) {
		wp_schedule_single_event( time() + MINUTE_IN_SECONDS, 'seealso_retry' );
	}
}

function retry(): void {
	delete_transient( 'seealso_away' );
	if ( call( 'RelatedService/GetStatus', array(), EDITOR_SECONDS ) !== null ) {
		send_changes();
	}
}

function is_public( ?\WP_Post $post ): bool {
	return $post && isset( ROUTES[ $post->post_type ] )
		&& $post->post_status === 'publish' && $post->post_password === '';
}

/** The numbers of the related posts. A stale list serves while the server is away. */
function related_ids( int $id ): array {
	$cached = get_transient( "seealso_list_$id" ) ?: array( 'ids' => array(), 'at' => 0 );
	if ( $cached['at'] > max( time() - FRESH_SECONDS, get_option( 'seealso_changed_at', 0 ) ) ) {
		return $cached['ids'];
	}
	$request = apply_filters( 'seealso_request', array( 'title' => (string) $id, 'k' => 5 ), $id );
	$answer  = call( 'RelatedService/RelatedTitles', $request, VISITOR_SECONDS );
	if ( $answer === null ) {
		return $cached['ids'];
	}
	// Without a page of this id, the server would take the number for a title.
	$listed = ( $answer['id'] ?? '' ) === (string) $id ? $answer['related'] ?? array() : array();
	$ids    = array_map( 'intval', array_filter( array_column( $listed, 'id' ), 'ctype_digit' ) );
	set_transient( "seealso_list_$id", array( 'ids' => $ids, 'at' => microtime( true ) ), WEEK_IN_SECONDS );
	return $ids;
}

/** Titles and links come from WordPress, so no cached list shows what has since been withdrawn. */
function append_list( $content ) {
	$id       = get_the_ID();
	$is_shown = is_singular( apply_filters( 'seealso_post_types', array( 'post' ) ) )
		&& $id === get_queried_object_id() && ! is_feed() && ! is_embed()
		&& ! doing_filter( 'get_the_excerpt' ) && ! doing_action( 'wp_head' );
	if ( ! $is_shown || ! is_public( get_post( $id ) ) ) {
		return $content;
	}
	$posts = array_map( 'get_post', related_ids( $id ) );
	$items = '';
	foreach ( array_filter( $posts, __NAMESPACE__ . '\is_public' ) as $post ) {
		$title  = esc_html( wp_strip_all_tags( get_the_title( $post ) ) );
		$items .= '<li><a href="' . esc_url( get_permalink( $post ) ) . "\">$title</a></li>";
	}
	if ( $items === '' ) {
		return $content;
	}
	$heading = strpos( get_locale(), 'tr' ) === 0 ? 'Ayrıca bakınız' : 'See also';
	$heading = esc_html( apply_filters( 'seealso_heading', $heading ) );
	return "$content<nav class=\"seealso\" data-seealso-box><h2>$heading</h2><ul>$items</ul></nav>";
}

function note_save( int $id, \WP_Post $post, bool $is_update, ?\WP_Post $before ): void {
	// A sync tells a page such as "About" from an article, and sending it again would undo that.
	$facts   = fn( $one ) => array( $one->post_title, $one->post_content, $one->post_name, is_public( $one ) );
	$is_same = $post->post_type === 'page' && $before && $facts( $before ) === $facts( $post );
	if ( ! $is_same && ( is_public( $post ) || is_public( $before ) ) ) {
		note_change( $id, $post );
	}
}

/** Changes are sent when the request ends, and wait in an option until the server has them. */
function note_change( int $id, \WP_Post $post ): void {
	if ( isset( ROUTES[ $post->post_type ] ) && apply_filters( 'seealso_sends', true, $post ) ) {
		update_option( 'seealso_unsent', array( $id => true ) + get_option( 'seealso_unsent', array() ), false );
		add_action( 'shutdown', __NAMESPACE__ . '\send_changes' );
	}
}

function send_changes(): void {
	$batch = array_slice( get_option( 'seealso_unsent', array() ), 0, POSTS_A_BATCH, true );
	if ( ! $batch || get_transient( 'seealso_away' ) ) {
		return;
	}
	$user = get_current_user_id();
	wp_set_current_user( 0 ); // Or members-only text would be sent.
	$changes = array_map( __NAMESPACE__ . '\change_of', array_keys( $batch ) );
	wp_set_current_user( $user );
	if ( call( 'PageService/ApplyChanges', array( 'changes' => $changes ), EDITOR_SECONDS ) === null ) {
		return;
	}
	wp_cache_delete( 'seealso_unsent', 'options' ); // Another request may have added to it.
	$rest = array_diff_key( get_option( 'seealso_unsent', array() ), $batch );
	update_option( 'seealso_unsent', $rest, false );
	update_option( 'seealso_changed_at', microtime( true ) );
	if ( $rest ) {
		retry_later();
	}
}

/** The post as the REST API gives it to a visitor, which is also what a sync reads. */
function change_of( int $id ): array {
	$deletion = array( 'delete_page' => (string) $id, 'by_id' => true );
	$post     = get_post( $id );
	if ( ! is_public( $post ) ) {
		return $deletion;
	}
	$response = rest_do_request( '/wp/v2/' . ROUTES[ $post->post_type ] . "/$id" );
	$data     = json_decode( wp_json_encode( $response->get_data() ), true );
	$robots   = array( $data['yoast_head_json']['robots']['index'] ?? '', $data['aioseo_head_json']['robots'] ?? '' );
	if ( $response->is_error() || strpos( wp_json_encode( $robots ), 'noindex' ) !== false ) {
		return $deletion;
	}
	$plain = fn( $html ) => html_entity_decode( wp_strip_all_tags( $html ), ENT_QUOTES | ENT_HTML5, 'UTF-8' );
	$terms = wp_get_object_terms( $id, array( 'category', 'post_tag' ) );
	$terms = array_filter( $terms, fn( $term ) => ! in_array( $term->slug, array( 'uncategorized', 'genel' ), true ) );
	$page  = array(
		'id'          => (string) $id,
		'title'       => trim( $plain( $data['title']['rendered'] ) ) ?: (string) $id,
		'text'        => $data['content']['rendered'],
		'text_format' => 'html',
		'url'         => $data['link'],
		'date'        => $data['date_gmt'] . 'Z',
		'categories'  => array_map( $plain, array_column( $terms, 'name' ) ),
		'summary'     => $post->post_excerpt ? $data['excerpt']['rendered'] : '',
		'image'       => get_the_post_thumbnail_url( $post, 'full' ) ?: '',
		'language'    => $data['lang'] ?? '',
		'hidden'      => false,
	);
	return array( 'put_page' => $page );
}
